import type { Task } from './model.js';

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

/**
 * By task, those that must have ended before it. A blocked or cancelled task ends at once, perhaps before its own
 * predecessors, so one that always runs waits for those too.
 */
export function awaitedTasks(tasks: Task[]): Map<string, Set<string>> {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return new Map(
    tasks.map(({ id, after, always }) => {
      const awaited = new Set(after);
      for (const earlier of always ? awaited : []) {
        if (!byId.get(earlier)!.always) for (const before of byId.get(earlier)!.after) awaited.add(before);
      }
      return [id, awaited];
    }),
  );
}
