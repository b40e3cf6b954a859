"""Prints three IDs of the key "order". It takes the servers' addresses."""

import sys

from leafmint import Client

with Client(addresses=sys.argv[1:]) as client:
    orders = client.segment("order")
    for _ in range(3):
        print(orders.next())
