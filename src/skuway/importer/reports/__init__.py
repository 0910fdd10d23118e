"""Telling a hub that runs apart what the shop holds, through the exchange."""
