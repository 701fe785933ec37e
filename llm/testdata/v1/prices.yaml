version: 1
big: {input: 2, cached: 0.5, output: 10}
