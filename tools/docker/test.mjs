// npm run test:docker: the tests of `docker` tasks, with their stand-in held to the Engine API's specification. Needs Go.
import { execFileSync, spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The specification is part of this module.
const MODULE = 'github.com/moby/moby/api@v1.52.0';

const { Dir } = JSON.parse(execFileSync('go', ['mod', 'download', '-json', MODULE], { cwd: tmpdir() }));
const env = { ...process.env, LAKEGATE_LONG: '1', DOCKER_API_SPEC: join(Dir, 'swagger.yaml') };
process.exitCode =
  spawnSync('npm', ['run', '-s', 'jest', '--', 'docker.long.spec'], { env, stdio: 'inherit' }).status ?? 1;
