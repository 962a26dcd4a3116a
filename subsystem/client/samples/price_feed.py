"""Keeps a local copy of a keyed channel with the stock Qpid Proton client (python3-qpid-proton).

    trunkline channel create prices --key symbol --merge
    python3 price_feed.py [URL]
"""
import sys

from proton import Message
from proton.utils import BlockingConnection


def apply(prices, message):
    """Brings prices up to date. Returns a notice's subject, or the fields that came."""
    fields = dict(message.properties or {})
    if not fields:
        if message.subject == "trunkline:reset":
            prices.clear()
        return message.subject
    symbol = fields["symbol"]
    if fields.pop("trunkline_delete", False):
        prices.pop(symbol, None)
    elif fields.pop("trunkline_delta", False):
        removed = [name.strip() for name in fields.pop("trunkline_remove", "").split(",")]
        prices[symbol] = {name: value for name, value in {**prices[symbol], **fields}.items() if name not in removed}
    else:
        prices[symbol] = fields
    return fields


def main():
    connection = BlockingConnection(sys.argv[1] if len(sys.argv) > 1 else "amqp://127.0.0.1:5672")
    sender = connection.create_sender("prices")
    receiver = connection.create_receiver("prices?delta=true&marker=true", credit=100)
    prices = {}

    def publish(**fields):
        sender.send(Message(properties=fields, durable=True))

    def receive():
        message = receiver.receive(timeout=10)
        receiver.accept()
        return apply(prices, message)

    while receive() != "trunkline:caught-up":
        pass
    publish(symbol="DART", bid=7.0, ask=7.5, halted=True)
    print("snapshot", receive())
    publish(symbol="DART", bid=7.25, trunkline_delta=True, trunkline_remove="halted")
    print("delta   ", receive())
    print("rebuilt ", prices["DART"])
    connection.close()


main()
