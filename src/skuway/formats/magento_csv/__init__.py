"""Magento's product CSV and Pacemaker's dialect of it, to and from product changes.

A module for each aspect of a product holds both directions: `read`, which takes a row's cells
into a change, and `convert`, its link in the converter chain.
"""
