# Three sites on this machine, with the links between them held to a wide area's speed.
sites:
  north: {slots: 1, nodes: 2}
  south: {slots: 2}
  west: {slots: 2}
network:
  bandwidth: 10Mbit/s
  latency: 30ms
  emulate: true
