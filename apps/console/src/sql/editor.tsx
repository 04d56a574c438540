import { autocompletion, type CompletionSource } from '@codemirror/autocomplete';
import { PostgreSQL, sql } from '@codemirror/lang-sql';
import { identifier } from '@lakegate/engine/sql';
import { useComputedColorScheme } from '@mantine/core';
import CodeMirror, { EditorView, keymap, Prec } from '@uiw/react-codemirror';
import { useMemo, type ReactNode } from 'react';
import { useTableColumns } from '../api/queries.js';
import { NONCE } from '../theme.js';

export function Editor({ value, onChange }: { value: string; onChange: (text: string) => void }): ReactNode {
  const tables = useTableColumns();
  const extensions = useMemo(() => {
    const schema = Object.fromEntries(tables ?? []);
    const language = sql({ dialect: PostgreSQL, schema, upperCaseKeywords: true });
    return [
      language,
      autocompletion({ icons: false }),
      // The library offers a table's columns only after its name and a dot.
      language.language.data.of({ autocomplete: columnsOfNamedTables(schema) }),
      // The page runs the query on these keys.
      Prec.highest(keymap.of([{ key: 'Mod-Enter', run: () => true }])),
      EditorView.cspNonce.of(NONCE),
      EditorView.contentAttributes.of({ 'aria-label': 'SQL' }),
      EditorView.lineWrapping,
    ];
  }, [tables]);
  return (
    <CodeMirror
      value={value}
      onChange={onChange}
      extensions={extensions}
      theme={useComputedColorScheme()}
      className="panel editor"
      minHeight="140px"
      maxHeight="40vh"
      // Tab must leave the editor, for those without a mouse.
      indentWithTab={false}
      autoFocus
      basicSetup={{
        autocompletion: false,
        foldGutter: false,
        highlightActiveLine: false,
        highlightActiveLineGutter: false,
      }}
      placeholder="SELECT * FROM schema.table"
    />
  );
}

function columnsOfNamedTables(tables: Record<string, string[]>): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\p{L}\p{N}_.]+/u);
    const text = context.state.doc.toString();
    if (word?.text.includes('.') || (!word && !context.explicit)) return null;
    const names = new Set(Object.entries(tables).flatMap(([table, columns]) => (text.includes(table) ? columns : [])));
    const options = [...names].map((label) => ({
      label,
      type: 'property',
      boost: 1,
      apply: /^[a-z_]\w*$/i.test(label) ? label : identifier(label),
    }));
    return { from: word?.from ?? context.pos, options };
  };
}
