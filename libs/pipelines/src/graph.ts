/** One cycle, with its first node repeated at its end. `edges` may name nodes that it does not hold. */
export function findCycle(edges: Map<string, readonly string[]>): string[] | undefined {
  const done = new Set<string>();
  for (const start of edges.keys()) {
    // Not recursive, as a chain may be thousands of tasks long.
    const path = [{ node: start, rest: [...edges.get(start)!] }];
    const onPath = new Set([start]);
    while (!done.has(start)) {
      const { node, rest } = path.at(-1)!;
      const next = rest.pop();
      if (next === undefined) {
        done.add(node);
        onPath.delete(node);
        path.pop();
      } else if (onPath.has(next)) {
        const nodes = path.map((step) => step.node);
        return [...nodes.slice(nodes.indexOf(next)), next];
      } else if (edges.has(next) && !done.has(next)) {
        onPath.add(next);
        path.push({ node: next, rest: [...edges.get(next)!] });
      }
    }
  }
  return undefined;
}
