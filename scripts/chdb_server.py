"""Serves chdb, a current ClickHouse engine in a library, on the native protocol.

Debian's ClickHouse predates the JSON and Dynamic types and the present query
analyzer. This speaks just enough of an old revision of the protocol for the
tests: no passwords, settings, compression or cancelling, and a result must fit
in one block. The user "reader" is read-only.

Usage: chdb_server.py PORT DATA_DIR
"""

import socketserver
import sys

from chdb.session import Session  # type: ignore[import-not-found,import-untyped,unused-ignore]

REVISION = 54429  # the first that sends settings as text
QUERY, DATA, PING = 1, 2, 4
HELLO, BLOCK, EXCEPTION, PONG, END = b"\0", b"\1", b"\2", b"\4", b"\5"
BLOCK_INFO = b"\1\0\2\xff\xff\xff\xff\0"
NO_COLUMNS = b"\0\0"


def number(n: int) -> bytes:
    return bytes([n]) if n < 0x80 else bytes([n & 0x7F | 0x80]) + number(n >> 7)


def text(s: str) -> bytes:
    return number(len(s.encode())) + s.encode()


class Connection(socketserver.StreamRequestHandler):
    def number(self) -> int:
        byte = self.rfile.read(1)
        if not byte:
            raise EOFError
        return byte[0] if byte[0] < 0x80 else byte[0] & 0x7F | self.number() << 7

    def text(self) -> str:
        return self.rfile.read(self.number()).decode()

    def skip(self, fields: str) -> None:
        """Reads past one field for each letter: t for a text, n for a number."""
        for field in fields:
            _ = self.text() if field == "t" else self.number()

    def handle(self) -> None:
        try:
            self.skip("ntnnn")
            database, user, _ = self.text(), self.text(), self.text()
            with Session(sys.argv[2]) as session:
                session.query(f"USE `{database or 'default'}`")
                if user == "reader":
                    session.query("SET readonly = 1")
                version = number(26) + number(1) + number(REVISION)
                self.wfile.write(
                    HELLO
                    + text("chdb")
                    + version
                    + text("UTC")
                    + text("chdb")
                    + number(0)
                )
                while True:
                    self.serve(session)
        except (EOFError, ConnectionError):
            pass

    def serve(self, session: Session) -> None:
        packet = self.number()
        if packet == PING:
            self.wfile.write(PONG)
        elif packet == DATA:  # the empty block that ends a query
            self.text()
            self.rfile.read(len(BLOCK_INFO + NO_COLUMNS))
        elif packet == QUERY:
            self.skip("tntttntttnnntn")  # its id, and who sent it
            while self.text():
                self.skip("nt")  # a setting
            self.skip("nn")
            self.wfile.write(answer(session, self.text()))


def answer(session: Session, sql: str) -> bytes:
    try:
        block: bytes = session.query(sql, "Native").bytes()
    except RuntimeError as refusal:
        return (
            EXCEPTION
            + bytes(4)
            + text("DB::Exception")
            + text(str(refusal))
            + text("")
            + b"\0"
        )
    return BLOCK + text("") + BLOCK_INFO + (block or NO_COLUMNS) + END


if __name__ == "__main__":
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    with (
        Session(sys.argv[2]),
        socketserver.ThreadingTCPServer(
            ("127.0.0.1", int(sys.argv[1])), Connection
        ) as server,
    ):
        server.serve_forever()
