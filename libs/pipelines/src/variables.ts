import type { Environment } from '@lakegate/settings';
import type { KeyPath } from './definition-file.js';

const REFERENCE = /\$\{(\w+)\}/g;

const SERVICE_SECRET =
  /^((.*_)?CLIENT_SECRET|(RUNS_)?DATABASE_URL|COMMIT_SIGNING_KEY|PSEUDONYM_KEY|APIKEY|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|WEB_IDENTITY_.*|CONTAINER_.*)|(.*[._])?AZURE_STORAGE_(KEY|CONNECTION_STRING)|KAFKA_SASL_.*|DATAHUB_GMS_TOKEN|OTEL_.*HEADERS|TRINO_PASSWORD|LAKEGATE_TOKEN|AIRFLOW_CONN_.*)$/;
const LOOKS_SECRET = /SECRET|PASSW|PASSPHRASE|TOKEN|KEY|CREDENTIAL|_(PWD|PASS)$/i;
/** The password in a URL or a connection string. */
const PASSWORD_INSIDE = /(?<=:\/\/[^\s:/@]{0,200}:)[^\s/]+(?=@)|(?<=\b(?:password|pwd)=)[^\s;&]+/gi;
const SHORTEST_SECRET = 6;

/** The operator's environment variables, as far as pipelines may know them. */
export class Variables {
  constructor(private readonly environment: Environment) {}

  /** Why a definition cannot use a variable. */
  objectionTo(name: string): string | undefined {
    if (SERVICE_SECRET.test(name))
      return `${name} is a secret of Lakegate’s own, which no task gets. Use another variable.`;
    if (this.environment[name] === undefined) return `The variable ${name} is not set. Set it for the orchestrator.`;
    return undefined;
  }

  /** Replaces `${NAME}` in every text of a value, at any depth. Keys stay as they are. */
  substitute(value: unknown, onObjection: (objection: string, path: KeyPath) => void, path: KeyPath = []): unknown {
    if (typeof value === 'string') {
      return value.replace(REFERENCE, (reference, name: string) => {
        const objection = this.objectionTo(name);
        if (objection) onObjection(objection, path);
        return objection ? reference : this.environment[name]!;
      });
    }
    if (Array.isArray(value)) return value.map((item, index) => this.substitute(item, onObjection, [...path, index]));
    if (!value || typeof value !== 'object') return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.substitute(item, onObjection, [...path, key])]),
    );
  }

  /** What a command inherits. A secret of the operator's reaches it only where its task names it. */
  get inherited(): Environment {
    return Object.fromEntries(Object.entries(this.environment).filter(([name]) => !isSecret(name)));
  }

  /**
   * What is blanked in logs, the longest first, since one may hold another. A log is stored line by line, so each line
   * of a value counts alone. A very short one would blank ordinary text.
   */
  get secrets(): string[] {
    return Object.entries(this.environment)
      .flatMap(([name, value = '']) => [
        ...(isSecret(name) ? value.split(/[\r\n]/) : []),
        ...(value.match(PASSWORD_INSIDE) ?? []),
      ])
      .filter(({ length }) => length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
  }
}

function isSecret(name: string): boolean {
  return SERVICE_SECRET.test(name) || LOOKS_SECRET.test(name);
}
