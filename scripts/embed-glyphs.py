"""Writes src/pictures/glyphs.ts, the letters for captions in PNG files. Give it the path of DejaVuSans.ttf."""

import base64
import io
import pathlib
import sys

from PIL import Image, ImageDraw, ImageFont

SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE = 13, 16, 18, 13
# Latin, Greek, Cyrillic, and dashes, quotation marks and the ellipsis.
RANGES = [(0x20, 0x7E), (0xA1, 0x17F), (0x386, 0x3CE), (0x400, 0x45F), (0x2013, 0x2026)]

font = ImageFont.truetype(sys.argv[1], SIZE, layout_engine=ImageFont.Layout.BASIC)
signs = [chr(code) for first, last in RANGES for code in range(first, last + 1) if chr(code).isprintable()]
strip = Image.new("L", (CELL_WIDTH, CELL_HEIGHT * len(signs)))
for at, sign in enumerate(signs):
    ImageDraw.Draw(strip).text((1, at * CELL_HEIGHT + BASELINE), sign, 255, font, anchor="ls")
png = io.BytesIO()
strip.point(lambda level: round(level / 51) * 51).save(png, "PNG", optimize=True)
advances = "".join(chr(ord("a") + round(font.getlength(sign))) for sign in signs)
escaped = "".join(signs).replace("\\", "\\\\").replace("`", "\\`")

target = pathlib.Path(__file__).parent.parent / "src/pictures/glyphs.ts"
target.write_text(f"""\
// Drawn from DejaVu Sans (Bitstream Vera licence) by scripts/embed-glyphs.py.

export const SIGNS: string = `{escaped}`;
/** How far each sign moves the pen, in pixels from `a` (0) up. */
export const ADVANCES: string =
  '{advances}';
/** A grey PNG in base 64, with a cell for each sign, one under another. */
export const STRIP: string =
  '{base64.b64encode(png.getvalue()).decode()}';
""")
