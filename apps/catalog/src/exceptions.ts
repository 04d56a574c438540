import { BadGatewayException, ConflictException, NotFoundException } from '@nestjs/common';

// A class's name is the error's `type`, by which Iceberg clients tell them apart.
// Messages begin with the words that the Java client's users and tests know.

export class NoSuchNamespaceException extends NotFoundException {
  constructor(namespace: string) {
    super(`Namespace does not exist: ${namespace}`);
  }
}

export class NoSuchTableException extends NotFoundException {
  constructor(table: string) {
    super(`Table does not exist: ${table}`);
  }
}

export class NoSuchViewException extends NotFoundException {
  constructor(view: string) {
    super(`View does not exist: ${view}`);
  }
}

export class AlreadyExistsException extends ConflictException {}

export class NamespaceNotEmptyException extends ConflictException {}

export class CommitFailedException extends ConflictException {}

/** Not 503: older Java clients, Trino 434 among them, take that for a refusal, and delete the commit's manifests. */
export class CommitStateUnknownException extends BadGatewayException {
  constructor() {
    super('The database did not answer, so the commit may have happened. Load the table to see.');
  }
}

/** A later commit of the dataset has been applied, so this one would break their order. */
export class OvertakenException extends ConflictException {}
