sites: {a: {slots: 1}, b: {slots: 1}}
