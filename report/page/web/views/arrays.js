// The traced arrays: their traffic, and for one of them its heat maps and reuse distances.
/* global report, views, html, count, gallery, needsPolicy, textBlocks, expand, heatColours, heatPicture, byteSize */

const heatSize = { width: 384, height: 384 };

/** The array's own row, or else one that makes it about square. */
function usualRow({ shape }, elements) {
  if (shape.length > 1) return shape[shape.length - 1];
  const side = Math.sqrt(elements);
  return Number.isInteger(side) ? side : 2 ** Math.ceil(Math.log2(side));
}

function threadText([origin, thread]) {
  const split = (index, [x, y]) => `(${index % x}, ${Math.floor(index / x) % y}, ${Math.floor(index / x / y)})`;
  const size = origin.block[0] * origin.block[1] * origin.block[2];
  return `thread ${split(thread % size, origin.block)} of block ${split(Math.floor(thread / size), origin.grid)}`;
}

/** Each witness is [origin, thread]. There are none, or the first and perhaps the last. */
function witnessTexts(witnesses) {
  const known = witnesses.filter(([origin]) => origin && !origin.block.includes(0));
  return [...new Set(known.map(([origin]) => origin))].map((origin, at, origins) => {
    const threads = [...new Set(known.filter(witness => witness[0] === origin).map(threadText))];
    const lead = origins.length > 1 ? ['First', 'Last'][at] : threads.length > 1 ? 'From' : 'By';
    return [html('p', {}, `${lead} ${threads.join(' to ')} of ${origin.kernel}, at ${origin.place}`),
      html('pre', {}, origin.text)];
  });
}

/** Unpacks an array's map of reads or of writes. */
function heatOf(array, verb, map) {
  const bytes = expand(map ? map.bytes : []);
  const witnesses = map ? map.witnesses.map(pair => pair.map(expand)) : [];
  const cellSize = cell => Math.min(array.cellBytes, array.bytes - cell * array.cellBytes);
  const times = bytes.map((amount, cell) => amount / cellSize(cell));
  function describe(cell) {
    if (!times[cell]) return html('p', {}, `Not ${verb}`);
    const threads = witnesses.filter(([origins]) => cell < origins.length)
      .map(([origins, numbers]) => [report.trace.origins[origins[cell]], numbers[cell]]);
    const amount = Number.isInteger(times[cell]) ? count(times[cell]) : d3.format('.3~r')(times[cell]);
    return [html('p', {}, html('b', {}, `${verb[0].toUpperCase()}${verb.slice(1)} `,
      times[cell] === 1 ? 'once' : `${amount} times`, array.cellBytes > array.elementBytes && ' on average')),
    witnessTexts(threads)];
  }
  return { verb, times, describe };
}

function heatMaps(array) {
  const elements = Math.ceil(array.bytes / array.elementBytes), perCell = array.cellBytes / array.elementBytes;
  const maps = [heatOf(array, 'read', array.reads), heatOf(array, 'written', array.writes)];
  const pictures = html('div', { class: 'gallery heat' }), details = html('div', { 'aria-live': 'polite' });
  let row = usualRow(array, elements);

  function choose(element) {
    const cell = Math.floor(element / perCell), first = cell * perCell;
    const name = index => `${array.name}[${index}]`;
    details.replaceChildren(html('div', {},
      html('h2', {}, name(first), perCell > 1 && ` to ${name(Math.min(first + perCell, elements) - 1)}`,
        html('span', { class: 'faint' }, ` · row ${Math.floor(element / row)}, column ${element % row}`)),
      maps.map(map => map.describe(cell))));
  }

  function draw() {
    const rows = Math.ceil(elements / row);
    pictures.replaceChildren(...maps.map(({ verb, times }) => {
      const { colourOf, legend } = heatColours(times);
      const at = (x, y) => y * row + x < elements ? Math.floor((y * row + x) / perCell) : null;
      return html('section', {}, html('h2', {}, verb === 'read' ? 'Reads' : 'Writes'),
        heatPicture(`Times each element was ${verb}`, heatSize, row, rows,
          (x, y) => at(x, y) === null ? null : colourOf(times[at(x, y)]),
          (x, y) => at(x, y) !== null && choose(y * row + x)), legend);
    }));
  }

  const input = ({ target }) => {
    if (!target.checkValidity()) return;
    row = Number(target.value);
    draw();
  };
  draw();
  choose(0);
  return [
    html('label', { class: 'controls' }, 'Elements in a row ',
      html('input', { type: 'number', required: true, min: 1, max: Math.max(row, elements), value: row, input })),
    html('div', { class: 'beside' }, pictures, details),
    html('p', { class: 'faint' }, 'Point at an element, or move with the arrow keys, to see the threads behind it. ',
      perCell > 1 && `A cell is ${perCell} elements (${byteSize(array.cellBytes)}). `,
      array.allocations > 1 && 'The maps are sums over the allocations of this name and size. ',
      report.trace.isMerged && 'They are those of the first rank.')];
}

function arrayFigures(array) {
  return html('div', {}, html('p', {}, `${array.facts}.`), heatMaps(array),
    array.reuse.length > 0 && gallery([{ title: 'Reuse distance', buckets: array.reuse, of: 'uses',
      unit: 'other cache lines in between' }]));
}

views.push({
  order: 9,
  id: 'arrays',
  label: 'Arrays',
  isEmpty: !report.trace,
  lack: () => needsPolicy('trace', "each array's traffic and heat maps"),
  draw() {
    const { blocks, arrays } = report.trace;
    const holder = html('div', {}, arrays.slice(0, 1).map(arrayFigures));
    const change = ({ target }) => holder.replaceChildren(arrayFigures(arrays[target.selectedIndex]));
    return [
      arrays.length > 0 && html('label', { class: 'controls' }, 'Array ',
        html('select', { change }, arrays.map(({ title }) => html('option', {}, title)))),
      holder, html('h2', {}, 'All arrays'), textBlocks(blocks)];
  },
});
