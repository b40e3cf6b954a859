"""SQLAlchemy fills in each order's primary key. It takes the servers' addresses."""

import sys

from leafmint import Client
from sqlalchemy import BigInteger, String, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

# A client made at import time is safe under gunicorn and Celery: each forked worker leases its own IDs.
client = Client(addresses=sys.argv[1:])


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(BigInteger, primary_key=True, default=client.segment("order").next)
    item: Mapped[str] = mapped_column(String(100))


engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all(Order(item=item) for item in ("tea", "rice", "mint"))
    print(*session.scalars(select(Order.id)), sep="\n")
