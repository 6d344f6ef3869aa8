"""Puts a server on loopback a millisecond away in each direction: distance.py PORT.

Prints the port to use instead, and runs until it is stopped."""

import asyncio
import select
import selectors
import sys

DELAY_SECONDS = 0.001


class Selector(selectors.EpollSelector):
    """epoll alone would round each wait up to a whole millisecond."""

    def select(self, timeout=None):
        select.select([self.fileno()], [], [], timeout)
        return super().select(0)


async def carry(reader, writer):
    later = asyncio.get_running_loop().call_later
    try:
        while piece := await reader.read(1 << 16):
            later(DELAY_SECONDS, writer.write, piece)
    finally:
        later(2 * DELAY_SECONDS, writer.close)


async def relay(from_client, to_client):
    from_server, to_server = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    ways = carry(from_client, to_server), carry(from_server, to_client)
    await asyncio.gather(*ways, return_exceptions=True)


async def main():
    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.SelectorEventLoop(Selector()).run_until_complete(main())
