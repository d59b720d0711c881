// The maps of probes: their histograms, those with times as pictures, and their rows.
/* global report, views, html, svg, plot, gallery, textBlocks */

/** A point is [start, end, height], with its times in nanoseconds. */
function overTime({ title, label, points }) {
  const x = d3.scaleLinear().domain([0, Math.max(1, d3.max(points, point => point[1])) / 1e9]);
  const y = d3.scaleLinear().domain([0, Math.max(1, d3.max(points, point => point[2]))]);
  const picture = plot(900, 400, title,
    { scale: x, label: 'Seconds', format: '~s' }, { scale: y, label, format: '~s' });
  for (const [start, end, height] of points)
    picture.append(svg('rect', { class: 'bar', opacity: 0.6, x: x(start / 1e9), y: y(height) - 1,
      width: Math.max(2, x(end / 1e9) - x(start / 1e9)), height: 2 }));
  return html('section', {}, html('h2', {}, title), picture);
}

views.push({
  // With no policy, the other views have little to show.
  order: report.kernels.some(kernel => 'maps' in kernel && kernel.policies.length === 0) ? 0 : 11,
  id: 'probes',
  label: 'Probes',
  has: kernel => 'maps' in kernel,
  lack: () => html('p', {}, 'To see the maps of a probe, compile with ',
    html('code', {}, '-mllvm -gpuinst-probe=NAME'), ', or give ', html('code', {}, 'gpuinst run'),
    ' the name after ', html('code', {}, '--probe'), '.'),
  draw(route) {
    const { blocks, spreads, pictures } = report.kernels[route.kernel].maps;
    return [gallery(spreads), pictures.map(overTime), textBlocks(blocks)];
  },
});
