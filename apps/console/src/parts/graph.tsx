import '@xyflow/react/dist/style.css';
import dagre from '@dagrejs/dagre';
import { Paper, Text, UnstyledButton, useComputedColorScheme } from '@mantine/core';
import {
  Background,
  Controls,
  Handle,
  MarkerType,
  Position,
  ReactFlow,
  type Node,
  type NodeProps,
} from '@xyflow/react';
import { useMediaQuery } from '@mantine/hooks';
import { useMemo, type ReactNode } from 'react';

export type Box = {
  id: string;
  title: string;
  note: string;
  /** The boxes that lead to it. */
  after: string[];
  colour?: string;
  onOpen?: () => void;
};

const HEIGHT = 54;

type BoxData = Box & { width: number; isUpright: boolean };

function BoxNode({
  data: { title, note, colour = 'gray', onOpen, width, isUpright },
}: NodeProps<Node<BoxData>>): ReactNode {
  const border = { borderColor: `var(--mantine-color-${colour}-6)`, borderLeftWidth: 5 };
  const content = (
    <Paper w={width} h={HEIGHT} px={8} py={7} title={title} style={border}>
      <Text size="sm" fw={600} truncate>
        {title}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {note}
      </Text>
    </Paper>
  );
  const handle = { isConnectable: false, style: { opacity: 0 } };
  return (
    <div style={{ pointerEvents: 'all' }}>
      <Handle type="target" position={isUpright ? Position.Top : Position.Left} {...handle} />
      {onOpen ? (
        <UnstyledButton display="block" onClick={onOpen}>
          {content}
        </UnstyledButton>
      ) : (
        content
      )}
      <Handle type="source" position={isUpright ? Position.Bottom : Position.Right} {...handle} />
    </div>
  );
}

const NODE_TYPES = { box: BoxNode };

/** Each box's id, the boxes before it, and its width. */
type Shape = [string, string[], number][];

/** Gives each box's centre. */
function layOut(shape: Shape, isUpright: boolean): { x: number; y: number }[] {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: isUpright ? 'TB' : 'LR', nodesep: 18, ranksep: 32 });
  // By number, since the library keeps nodes in a plain object.
  const numbers = new Map(shape.map(([id], index) => [id, String(index)]));
  for (const [id, , width] of shape) graph.setNode(numbers.get(id)!, { width, height: HEIGHT });
  for (const [id, after] of shape)
    for (const source of after) graph.setEdge(numbers.get(source)!, numbers.get(id)!, {});
  dagre.layout(graph);
  return [...numbers.values()].map((number) => graph.node(number) as { x: number; y: number });
}

/** Boxes from left to right or, on a phone, downwards. They keep their places while only their looks change. */
export function Graph({ boxes, label }: { boxes: Box[]; label: string }): ReactNode {
  const isUpright = useMediaQuery('(max-width: 47.99em)', false, { getInitialValueInEffect: false });
  const widths = boxes.map(({ title }) => Math.min(Math.max(title.length * 9 + 28, 140), 280));
  const shape = JSON.stringify(boxes.map(({ id, after }, index) => [id, after, widths[index]]));
  const centres = useMemo(() => layOut(JSON.parse(shape) as Shape, isUpright), [shape, isUpright]);
  const nodes = boxes.map((box, index) => {
    const size = { width: widths[index]!, height: HEIGHT };
    return {
      id: box.id,
      type: 'box',
      data: { ...box, ...size, isUpright },
      position: centres[index]!,
      ...size,
      measured: size,
    };
  });
  const edges = boxes.flatMap(({ id, after }) =>
    after.map((source) => ({
      id: JSON.stringify([source, id]),
      source,
      target: id,
      markerEnd: { type: MarkerType.ArrowClosed },
      style: { strokeWidth: 1.5 },
    })),
  );
  const height = Math.min(Math.max(...centres.map(({ y }) => y + 120), 200), 560);
  return (
    <div className="panel" role="group" aria-label={label} style={{ height }}>
      <ReactFlow
        key={shape + isUpright}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        nodeOrigin={[0.5, 0.5]}
        forceColorMode={useComputedColorScheme()}
        minZoom={0.05}
        fitView
        fitViewOptions={{ maxZoom: 1, minZoom: 0.3, padding: '16px' }}
        zoomOnScroll={false}
        preventScrolling={false}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        proOptions={{ hideAttribution: true }}
      >
        <Background />
        <Controls showInteractive={false} orientation="horizontal" />
      </ReactFlow>
    </div>
  );
}
