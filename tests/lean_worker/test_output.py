import pytest

from lean_worker.errors import Rejection
from lean_worker.output import Output


def unpack(result):
    return Output(result, bytearray(), 0).files()


def test_files_come_out_by_name():
    assert unpack(bytearray(b"a b 3\n1\n3c 0\n")) == {"a b": b"1\n3", "c": b""}


@pytest.mark.parametrize("forged", [b"a x\n", b"a 99\n", b"".join(b"%d 0\n" % number for number in range(1000))])
def test_what_no_compiler_writes_is_refused(forged):
    with pytest.raises(Rejection, match="damaged"):
        unpack(bytearray(forged))
