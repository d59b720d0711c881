// Uses a report as a reader would, and replaces it with a log of what each step showed and took.
(() => {
  const log = [`opened in ${Math.round(performance.now())} ms: ${document.title}`];
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  window.addEventListener('error', error => log.push(`ERROR ${error.message}`));

  function describe(picture) {
    const kinds = new Map();
    for (const shape of all('rect[class], circle[class]', picture))
      kinds.set(shape.classList[0], (kinds.get(shape.classList[0]) || 0) + 1);
    log.push(`picture "${picture.getAttribute('aria-label')}": ${[...kinds].flat().join(' ')}`,
      ...all('title', picture).slice(0, 40).map(title => `  tip ${title.textContent}`));
    if (/NaN|Infinity|undefined/.test(new XMLSerializer().serializeToString(picture)))
      log.push('ERROR in its coordinates');
  }

  /** A small picture is drawn with a letter for each colour, a dot for the faint one, and _ for none. */
  function describeCells(picture) {
    const { width, height } = picture, letters = new Map();
    log.push(`cells "${picture.getAttribute('aria-label')}": ${width} by ${height}`);
    const pixels = new Uint32Array(picture.getContext('2d').getImageData(0, 0, width, height).data.buffer);
    for (let y = 0; y < height && pixels.length <= 256; ++y)
      log.push(`  |${Array.from(pixels.subarray(y * width, (y + 1) * width), pixel => {
        if (pixel >>> 24 < 255) return pixel ? '.' : '_';
        if (!letters.has(pixel)) letters.set(pixel, String.fromCharCode(97 + letters.size));
        return letters.get(pixel);
      }).join('')}|`);
  }

  function step(name, element, act = () => element.click()) {
    if (!element) return;
    const start = performance.now(), address = location.hash;
    act();
    if (location.hash !== address) window.dispatchEvent(new Event('hashchange'));
    // Reading the text waits for the layout.
    const text = document.querySelector('main').innerText;
    log.push(`== ${name}: ${Math.round(performance.now() - start)} ms`, text.replace(/\n+/g, '\n'));
    if (/undefined|NaN|\[object/.test(text)) log.push('ERROR in its text');
    all('main svg').forEach(describe);
    all('main canvas').forEach(describeCells);
  }

  const find = selector => document.querySelector(selector);
  step('first view', document.body);
  step('expand a name', find('.expand'));
  step('follow the first finding', find('article a'));
  for (let at = 1; at < all('nav a').length; ++at) {
    const tab = all('nav a')[at];
    tab.hash = tab.hash.replace(/&kernel=.*/, '');
    step(tab.textContent, tab);
    step('sort by name', find('th button'));
    step('zoom', all('.frame').pop(), () => all('.frame').pop().dispatchEvent(new Event('click')));
    const cells = find('canvas');
    step('point', cells, () => {
      const { left, top, width, height } = cells.getBoundingClientRect();
      const place = { clientX: left + 0.3 * width, clientY: top + 0.3 * height };
      cells.dispatchEvent(new PointerEvent('pointermove', place));
    });
    step('arrow key', cells, () => cells.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown' })));
    for (const control of all('main input[type=number]').concat(all('main select, main input[type=search]')))
      step(`change ${control.type}`, control, () => {
        if (control.options) control.selectedIndex = control.options.length - 1;
        else control.value = control.type === 'number' ? 10 : 'SCAT';
        for (const type of ['input', 'change']) control.dispatchEvent(new Event(type));
      });
  }
  log.push(`requests: ${performance.getEntriesByType('resource').length}`);
  // The browser's own events for the steps are still to come, and would find no page.
  window.removeEventListener('hashchange', window.show);
  document.documentElement.textContent = log.join('\n') + '\n';
})();
