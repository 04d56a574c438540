const HOW_TO_READ = 'under “How to read” in the preview';

/** The server's fixes name a README.txt or a command. Each pair gives the control that does the same here. */
const CONTROLS: [RegExp, string][] = [
  [/(?<=(?:Write|write|Correct|correct) "[^"]+"(?: or "[^"]+")?) in README\.txt/g, ` ${HOW_TO_READ}`],
  [/\bWrite(?= "[^"]+"(?: or "[^"]+")? under “)/g, 'Set'],
  [/\bwrite(?= "[^"]+"(?: or "[^"]+")? under “)/g, 'set'],
  [/\(README\.txt can give another ("[^"]+")\)/g, `(another $1 can be set ${HOW_TO_READ})`],
  [/declare (its|a) type in README\.txt/g, 'choose $1 type in the preview'],
  [/Give one with --key or in README\.txt/g, 'Choose its “Key” in the preview'],
  [/commit with --on-error quarantine/g, 'choose “Set them aside” under “Bad rows” in the preview'],
  [
    /: lakegate reprocess (\S+) --type '?.*=(\w+)'?(?: --org \S+ --space \S+)?$/g,
    '. On the page of $1, a trustee chooses “Retype” and $2.',
  ],
  [/use: lakegate rollback (\S+)$/g, 'choose “Roll back” in the history of $1.'],
];

/** A message that no pattern fits stays as it is, and is still true. */
export function inConsoleWords(message: string): string {
  return CONTROLS.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
}
