samples: [ash, beech, cedar, elm, fir, larch, oak, yew]
lanes: [1, 2]
reads: 8000
k: 3
