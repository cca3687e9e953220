"""The report's looks.

Every rule is under `.po-report`, so none leaks into a notebook. Text inherits its colour and fills are
translucent, so the report suits a light or dark host without asking which it is in.
"""

BLUE, ORANGE = (47, 125, 225), (226, 120, 22)

_RULES = """
& {font:15px/1.5 system-ui,sans-serif; text-align:start; max-width:1200px; --line:#8885; --fill:#8881}
& * {box-sizing:border-box; color:inherit}
& h1, & h2, & p, & ol, & dl, & dd, & figure {margin:0; padding:0}
& h1 {font-size:1.6em; font-weight:650; line-height:1.25}
& h2 {font-size:1.1em; font-weight:650; margin-top:26px}
& ol {list-style:none}
& .po-note {font-size:.87em; opacity:.78}
& h2 + .po-note {margin-bottom:10px}
& .po-facts {display:flex; flex-wrap:wrap; gap:10px; margin-top:14px}
& .po-facts div {flex:1 1 150px; padding:10px 14px; border-radius:10px; background:var(--fill)}
& .po-facts dt, & .po-facts dd {float:none; width:auto; font-weight:400}
& .po-facts dd {font-size:1.45em; font-weight:650}
& .po-columns {display:flex; flex-wrap:wrap; gap:0 24px}
& .po-columns > div {flex:2 1 260px; min-width:0}
& .po-columns > div + div {flex:3 1 390px}
& .po-list {border:1px solid var(--line); border-radius:10px}
& .po-long {max-height:640px; overflow-y:auto}
& .po-list li {display:flex; gap:12px; align-items:flex-start; margin:0; padding:9px 12px}
& .po-list li + li {border-top:1px solid var(--line)}
& .po-body {flex:1; min-width:0; overflow-wrap:anywhere}
& .po-body p {white-space:pre-wrap; text-align:start}
& .po-number {display:inline-block; flex:none; min-width:2em; padding:1px 6px; border-radius:6px; font-size:.9em;
  font-weight:650; text-align:center; background:hsl(var(--hue) 70% 52% / .3)}
& .po-order {display:flex; flex-wrap:wrap; gap:5px; margin-bottom:4px}
& .po-long .po-number {min-width:3em}
& mark.po-number {outline:2px solid; outline-offset:-1px}
& .po-tag {display:inline-block; margin:4px 6px 0 0; padding:0 7px; border-radius:6px; font-size:.8em;
  background:#8882}
& .po-warning {background:rgb(ORANGE / .3)}
& .po-sure {flex:none; width:68px; text-align:end; font-size:.87em; font-weight:600; --bar:rgb(BLUE)}
& .po-unsure {--bar:rgb(ORANGE)}
& .po-sure::after {content:""; display:block; height:4px; border-radius:2px;
  background:linear-gradient(to right, var(--bar) var(--share), #8884 0)}
& .po-map {overflow-x:auto}
& .po-map table {border:0; border-collapse:separate; border-spacing:2px; margin:0; width:auto; table-layout:auto}
& .po-map table tr, & .po-map table tr:hover {border:0; background:none}
& .po-map th, & .po-map td {border:0; padding:5px 2px; min-width:38px; font-size:13px; text-align:center}
& .po-map td {border-radius:5px}
& .po-map tbody th {padding:0 10px 0 0; font-weight:400; text-align:start; white-space:nowrap}
& .po-map img {display:block; margin:0; width:min(100%, 600px); image-rendering:pixelated;
  border:1px solid var(--line)}
& .po-key {display:inline-block; width:120px; height:9px; margin:12px 8px 0; border-radius:5px;
  background:linear-gradient(to right, rgb(ORANGE / .6), #8881, rgb(BLUE / .6))}
@media (max-width:600px) {& .po-map bdi {display:none}}
@media print {& {print-color-adjust:exact} & .po-long {max-height:none} & .po-list li {break-inside:avoid}}
"""

STYLE = (
    _RULES.replace("&", ".po-report")
    .replace("BLUE", " ".join(map(str, BLUE)))
    .replace("ORANGE", " ".join(map(str, ORANGE)))
)

PAGE_STYLE = """
:root {color-scheme:light dark; background:#fff; color:#1b1f27}
@media screen and (prefers-color-scheme:dark) {:root {background:#14171d; color:#e8eaef}}
main {max-width:1100px; margin:32px auto; padding:0 12px}
"""
