"""A rule of one's own: take from a heap any proper divisor of its size.

Run it as: python3 examples/own_rule.py | grundy graph -
"""

for heap in range(1, 101):
    print(heap)
    for taken in range(1, heap):
        if heap % taken == 0:
            print(heap, "->", heap - taken)
