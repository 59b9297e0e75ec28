from projects.models import Push


def start(push: Push) -> None:
    """Called in the transaction that stores a push and its files, under the lock of the sender's account."""
