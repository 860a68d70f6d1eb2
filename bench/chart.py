"""Draws how many times as fast as its peer Hoist was, in each row that has one."""

from html import escape

LABELS_WIDTH, BARS_WIDTH, ROW_HEIGHT, MARGIN = 400, 340, 28, 16


def draw(ratios: dict[str, float]) -> str:
    scale = BARS_WIDTH / max(1, *ratios.values())
    width, height = LABELS_WIDTH + BARS_WIDTH + 60, ROW_HEIGHT * (len(ratios) + 1) + 2 * MARGIN
    level = LABELS_WIDTH + scale
    bottom = height - MARGIN - ROW_HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13" fill="#241f31">',
        f'<rect width="{width}" height="{height}" rx="12" fill="#fafafa"/>',
        f'<path d="M{level:.0f} {MARGIN}V{bottom + 4}" stroke="#77767b"/>',
        f'<text x="{level:.0f}" y="{bottom + 20}" text-anchor="middle">as fast as the peer</text>',
    ]
    for index, (label, ratio) in enumerate(ratios.items()):
        top, length = MARGIN + index * ROW_HEIGHT, ratio * scale
        colour = "#3584e4" if ratio >= 1 else "#e66100"
        end = max(LABELS_WIDTH + length, level)
        lines += [
            f'<text x="{LABELS_WIDTH - 10}" y="{top + 18}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABELS_WIDTH}" y="{top + 4}" width="{length:.0f}" height="20" '
            f'fill="{colour}"/>',
            f'<text x="{end + 6:.0f}" y="{top + 18}">{ratio:.2f}×</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
