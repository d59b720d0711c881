// Pictures of many cells, each coloured by a count.
/* global html, count */
/* exported expand, heatColours, heatPicture, byteSize */

/** A series is a list of [length, first, last], each going in equal steps. */
function expand(series) {
  return series.flatMap(([length, first, last]) =>
    Array.from({ length }, (_, at) => first + (at && (last - first) / (length - 1) * at)));
}

function byteSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${d3.format('.3~r')(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

const heatStops = ['#8ec5ea', '#2f7fc4', '#6a3d9a', '#d23c2b'];
const heatShades = d3.quantize(d3.piecewise(d3.interpolateRgb, heatStops), 64).map(shade => d3.rgb(shade));
// Faint enough to show the page's own colour, light or dark.
const untouchedShade = d3.rgb(128, 128, 128, 0.16);

/** A logarithmic scale over the values above 0, and its legend. */
function heatColours(values) {
  const [least, most] = d3.extent(values.filter(value => value > 0));
  const colourOf = value => !value ? untouchedShade : least === most ? heatShades[21]
    : heatShades[Math.round(63 * Math.log(value / least) / Math.log(most / least))];
  const swatch = (background, wide) =>
    html('span', { class: `swatch ${wide ? 'wide' : ''}`, style: `background: ${background}` });
  const shown = value => value < 1000 ? d3.format('.3~r')(value) : count(Math.round(value));
  const range = least === most ? [swatch(colourOf(most)), shown(most)]
    : [shown(least), swatch(`linear-gradient(to right, ${heatStops})`, true), shown(most)];
  return { colourOf, legend: html('p', { class: 'faint legend' },
    swatch(untouchedShade), 'never', most && html('span', {}, range, least === 1 && most === 1 ? ' time' : ' times')) };
}

/**
 * Fits so many columns and rows into `size`. `colourAt(x, y)` gives a d3.rgb, or null outside the data.
 * `point(x, y)` is told of the cell that the reader points at or moves to.
 */
function heatPicture(label, size, columns, rows, colourAt, point) {
  const width = Math.min(columns, size.width), height = Math.min(rows, size.height);
  const picture = html('canvas', { width, height, role: 'img', 'aria-label': label, tabindex: 0 });
  const image = new ImageData(width, height);
  // A pixel that stands for many cells shows one of them, and not the same of each, which would hide a stride.
  const scatter = (x, y, salt) => (Math.imul(x + 1, 0x9e3779b1) ^ Math.imul(y + salt, 0x85ebca6b)) >>> 12 & 0xffff;
  const cellOf = (pixel, pixels, cells, offset) => Math.floor((pixel + offset / 65536) * cells / pixels);
  for (let y = 0; y < height; ++y)
    for (let x = 0; x < width; ++x) {
      const colour = colourAt(cellOf(x, width, columns, scatter(x, y, 1)), cellOf(y, height, rows, scatter(x, y, 977)));
      if (colour) image.data.set([colour.r, colour.g, colour.b, 255 * colour.opacity], 4 * (y * width + x));
    }
  picture.getContext('2d').putImageData(image, 0, 0);

  // Cells are square, unless that would leave too thin a strip to see.
  const side = Math.min(size.width / columns, size.height / rows, 32);
  const mark = html('div', { class: 'mark', hidden: true });
  const [across, down] = [columns, rows].map(cells => Math.max(24, side * cells));
  const frame = html('div', { class: 'cells', style: `width: ${across}px; aspect-ratio: ${across} / ${down}` },
    picture, mark);
  let chosen = [0, 0];
  function choose(x, y) {
    chosen = [Math.max(0, Math.min(columns - 1, x)), Math.max(0, Math.min(rows - 1, y))];
    mark.hidden = false;
    mark.style = `left: ${100 * chosen[0] / columns}%; top: ${100 * chosen[1] / rows}%; ` +
      `width: ${100 / columns}%; height: ${100 / rows}%`;
    point(...chosen);
  }
  picture.addEventListener('pointermove', ({ clientX, clientY }) => {
    const box = picture.getBoundingClientRect();
    choose(Math.floor((clientX - box.left) / box.width * columns), Math.floor((clientY - box.top) / box.height * rows));
  });
  picture.addEventListener('pointerleave', () => { mark.hidden = true; });
  picture.addEventListener('keydown', event => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen[0] + step[0], chosen[1] + step[1]);
  });
  return frame;
}
