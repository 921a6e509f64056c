"""Draws each figure against the best peer's, as bars on a logarithmic scale."""

import math
from xml.sax.saxutils import escape

# What some rows show beside the peers: lower bounds that do less, and our own figure for a smaller project.
NOT_PEERS = ("floor", "`data_ptr()`", "ten times")
WIDTH, LEVEL, DECADE, STEP, TOP = 1000, 530, 130, 24, 64


def draw(rows):
    bars = []
    for row in rows:
        if peers := {name: value for name, value in row.peers.items() if not name.startswith(NOT_PEERS)}:
            best = min(peers, key=peers.get)
            bars.append((row.work.replace("`", ""), best, peers[best] / row.ours))
    height = TOP + STEP * len(bars) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        '<text x="12" y="24" font-size="16" font-weight="bold">How many times better than the best peer</text>',
    ]
    for power in range(-1, 3):
        x = LEVEL + DECADE * power
        parts.append(f'<path d="M{x} {TOP - 8}V{height - 8}" stroke="{"#ddd" if power else "#555"}"/>')
        parts.append(f'<text x="{x}" y="{TOP - 14}" text-anchor="middle" fill="#555">{10**power:g}x</text>')
    for index, (work, peer, ratio) in enumerate(bars):
        y, length = TOP + STEP * index, DECADE * math.log10(ratio)
        colour = "#2a7f62" if ratio >= 1 else "#c0504d"
        parts += [
            f'<rect x="{LEVEL + min(length, 0):.1f}" y="{y}" width="{abs(length):.1f}" height="16" fill="{colour}"/>',
            f'<text x="12" y="{y + 13}">{escape(work)}</text>',
            f'<text x="{LEVEL + max(length, 0) + 6:.1f}" y="{y + 13}">{ratio:.3g}x <tspan fill="#666">{escape(peer)}</tspan></text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
