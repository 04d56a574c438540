import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';

export function Tags({ tags }: { tags: string[] }): ReactNode {
  return tags.map((tag) => (
    <Badge key={tag} color="gray">
      {tag}
    </Badge>
  ));
}
