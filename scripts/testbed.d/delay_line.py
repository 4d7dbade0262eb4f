"""Makes a TUN device that hands each IP packet back to the kernel after a fixed time.

Usage: delay_line.py DEVICE MILLISECONDS. It returns once the device exists, and goes on in the background.
Unlike netem it needs no kernel module of its own. Packets pass through unsegmented, up to 64 kB each, which
keeps both the cost and the headers' share of the byte counters small.
"""

import collections
import fcntl
import os
import select
import struct
import sys
import time
from typing import NoReturn

# From linux/if_tun.h.
TUNSETIFF, TUNSETOFFLOAD = 0x400454CA, 0x400454D0
IFF_TUN, IFF_NO_PI, IFF_VNET_HDR = 0x0001, 0x1000, 0x4000
TUN_F_CSUM, TUN_F_TSO4 = 0x01, 0x02

LARGEST_READ = 65536 + 64


def open_device(name: str) -> int:
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI | IFF_VNET_HDR))
    fcntl.ioctl(device, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4)
    return device


def carry(device: int, seconds: float) -> NoReturn:
    in_flight: collections.deque[tuple[float, bytes]] = collections.deque()
    while True:
        patience = max(0.0, in_flight[0][0] - time.monotonic()) if in_flight else None
        if select.select([device], [], [], patience)[0]:
            in_flight.append((time.monotonic() + seconds, os.read(device, LARGEST_READ)))
        while in_flight and in_flight[0][0] <= time.monotonic():
            os.write(device, in_flight.popleft()[1])


if __name__ == "__main__":
    tun = open_device(sys.argv[1])
    if os.fork() == 0:
        os.setsid()
        carry(tun, int(sys.argv[2]) / 1000)
