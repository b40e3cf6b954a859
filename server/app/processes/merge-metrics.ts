/**
 * Joins the metrics of several processes, each sample labelled with its process. A sum would be wrong for most gauges,
 * and would look like a reset of every counter whenever one process is replaced.
 */
export function mergeMetrics(pages: readonly { process: number; body: string }[]): string {
  // Prometheus wants all samples of a metric together, below its comments.
  const metrics = new Map<string, { comments: Set<string>; samples: string[] }>();
  for (const { process, body } of pages) {
    let name = '';
    for (const line of body.split('\n').filter(Boolean)) {
      name = /^# (?:HELP|TYPE) (\S+)/.exec(line)?.[1] ?? name;
      const metric = metrics.get(name) ?? { comments: new Set(), samples: [] };
      metrics.set(name, metric);
      if (line.startsWith('#')) metric.comments.add(line);
      else metric.samples.push(labelled(line, `process="${process}"`));
    }
  }
  return [...metrics.values()].map(({ comments, samples }) => `${[...comments, ...samples].join('\n')}\n`).join('\n');
}

function labelled(sample: string, label: string): string {
  return sample.replace(/[{ ]/, (after) => (after === '{' ? `{${label},` : `{${label}} `));
}
