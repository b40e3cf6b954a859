export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path fill="#1f9d6b" d="M21 3C9 3 3 8 4 17l9-8-9.5 11 1 1L7 19c9 2 14-4 14-16z"/></svg>`;

/** The empty frame that page/main.ts fills. Addresses are relative, so a proxy may put the page under a prefix. */
export const MARKUP = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Leafmint</title>
<link rel="icon" href="page/icon.svg">
<link rel="stylesheet" href="page/style.css">
<script type="module" src="page/main.js"></script>
<header>
  <img src="page/icon.svg" alt="" width="24" height="24"><b>Leafmint</b>
  <span id="node" class="quiet"></span><a href="metrics">Metrics</a>
</header>
<main>
  <section id="verdict" class="card">
    <h1 id="headline" aria-live="polite">Loading…</h1>
    <noscript>This page needs JavaScript. Its figures are also in <a href="status.json">status.json</a>.</noscript>
    <ul id="problems"></ul>
    <dl id="outlook" class="live"></dl>
  </section>
  <div id="modes" class="pair live"></div>
  <section id="keys" class="card" hidden>
    <div class="bar">
      <h2>Keys</h2><span id="key-counts" class="quiet live"></span>
      <input id="filter" type="search" maxlength="256" placeholder="Filter keys" aria-label="Filter keys">
      <select id="order" aria-label="Order of keys">
        <option value="worst">Worst first<option value="busiest">Busiest first
        <option value="leanest">Least stock first<option value="name">By name
      </select>
    </div>
    <div class="scroll live" tabindex="0" role="group" aria-label="Keys"><table>
      <thead><tr><th>Key<th>State<th>Current and next buffer<th class="number">Stock lasts
        <th class="number">IDs/s<th>Lately<th>Used<th class="number">Runs out in
      <tbody id="key-rows">
    </table></div>
    <div class="bar">
      <span id="key-range" class="quiet"></span>
      <button id="previous" type="button">Previous</button><button id="next" type="button">Next</button>
    </div>
  </section>
  <div class="pair">
    <section id="workers" class="card" hidden>
      <div class="bar"><h2>Workers</h2><span id="worker-counts" class="quiet live"></span></div>
      <div class="scroll short live" tabindex="0" role="group" aria-label="Workers"><table>
        <thead><tr><th>ID<th>Holder<th>State<th class="number">Reserved for
        <tbody id="worker-rows">
      </table></div>
    </section>
    <section class="card">
      <h2><label for="id">Decode a Snowflake ID</label></h2>
      <form id="decoder" class="bar">
        <input id="id" inputmode="numeric" autocomplete="off" maxlength="64" required><button>Decode</button>
      </form>
      <div id="decoded" aria-live="polite"></div>
    </section>
  </div>
</main>
<footer id="totals" class="quiet live"></footer>
</html>`;
