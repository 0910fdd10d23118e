"""Magento's and Pacemaker's routes, under /rest."""
