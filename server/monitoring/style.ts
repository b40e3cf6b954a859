/** The status page's style sheet. `good`, `warn` and `bad` set the `--tone` of whatever is inside them. */
export const STYLE = `
:root {
  color-scheme: light dark; --tone: var(--quiet);
  --back: #f4f6f5; --card: #fff; --line: #dfe5e2; --text: #17211d; --quiet: #5b6862;
  --good: #0f7a50; --warn: #955f00; --bad: #c0281f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --back: #101513; --card: #19201d; --line: #2f3a35; --text: #e5ece8; --quiet: #9aa8a1;
    --good: #4fd19b; --warn: #efb54a; --bad: #ff8478;
  }
}
.good { --tone: var(--good) }
.warn { --tone: var(--warn) }
.bad { --tone: var(--bad) }

* { box-sizing: border-box }
[hidden], ul:empty, dl:empty, .pair:empty { display: none !important }
:focus-visible { outline: 2px solid var(--good); outline-offset: 2px }
body {
  max-width: 1200px; margin: auto; padding: 16px 20px; background: var(--back); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
body.stale .live { opacity: .45; filter: grayscale(1) }
header, .bar { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 10px }
header b { font-size: 17px }
header a, .bar > span + input, .bar > span + button, .bar > h2 + .badge { margin-left: auto }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; margin: 14px 0 }
a { color: var(--good) }
h1, h2, p, dl, dd { margin: 0 }
h2 { font-size: 15px }
p, li, dd, .name { overflow-wrap: anywhere }
small { display: block; color: var(--quiet); font-size: 12px; font-weight: 400 }
.quiet, dt, th { color: var(--quiet) }
.toned { color: var(--tone) }

.card {
  display: flex; flex-direction: column; gap: 10px; min-width: 0; padding: 14px 18px;
  background: var(--card); border: 1px solid var(--line); border-radius: 10px;
}
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 14px }
.badge {
  padding: 1px 9px; border-radius: 10px; font-size: 12px; font-weight: 600; white-space: nowrap;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent);
}
#verdict { border-left: 6px solid var(--tone) }
#verdict h1 { color: var(--tone); font-size: 26px; line-height: 1.2 }
#problems { margin: 0; padding-left: 18px }
#problems ::marker { color: var(--tone) }
dl { display: flex; flex-wrap: wrap; gap: 10px 28px }
#outlook > div { flex: 1 1 140px }
#outlook dd, .figure { font-size: 21px; font-weight: 600; white-space: nowrap }
#outlook small { white-space: normal }
.traffic { display: flex; align-items: center; gap: 24px }
.traffic .figure { min-width: 40% }
.traffic svg { flex: 1; min-width: 0; height: 46px }

.scroll { overflow: auto }
.short { max-height: 240px }
table { width: 100%; border-collapse: collapse }
th { font-size: 12px; font-weight: 500; text-align: left }
th, td { padding: 6px 10px; white-space: nowrap }
td { border-top: 1px solid var(--line) }
tr > :first-child { padding-left: 0 }
tr > :last-child { padding-right: 0 }
.number { text-align: right }
td.name { min-width: 170px; max-width: 320px; white-space: normal }
.name small { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden }
.buffers { display: flex; gap: 6px }
.gauge { width: 84px }
.track { height: 6px; margin: 4px 0 2px; border-radius: 3px; overflow: hidden; background: var(--line) }
.track > div { height: 100%; background: var(--tone) }
svg { display: block; width: 110px; height: 26px; overflow: visible }
polyline { fill: none; stroke: var(--tone); stroke-width: 1.5; vector-effect: non-scaling-stroke }
polygon { fill: var(--tone); opacity: .12 }

input, select, button {
  height: 32px; padding: 0 10px; font: inherit; color: inherit;
  background: var(--card); border: 1px solid color-mix(in srgb, var(--quiet) 55%, transparent); border-radius: 6px;
}
button { cursor: pointer }
button[aria-disabled="true"] { opacity: .45; cursor: default }
#id { flex: 1; min-width: 0 }
footer { font-size: 12px }
@media (max-width: 600px) {
  body { padding: 12px }
  #filter { flex: 1 1 100% }
  #outlook dd { font-size: 17px }
}
`;
