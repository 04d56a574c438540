declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number): boolean;
  export function waitForLock(descriptor: number): Promise<void>;
}

declare module '@pushcorn/hocon-parser' {
  export default function parse(options: { url: string; strict: boolean }): Promise<unknown>;
}
