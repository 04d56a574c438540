import { basicMetadata } from '@lakegate/apps/basic-metadata';
import { catalog } from '@lakegate/apps/catalog';
import { converter } from '@lakegate/apps/converter';
import { gateway } from '@lakegate/apps/gateway';
import { metadataIndex } from '@lakegate/apps/metadata-index';
import { moveData } from '@lakegate/apps/move-data';
import { orchestrator } from '@lakegate/apps/orchestrator';
import { skipValidation } from '@lakegate/apps/skip-validation';
import { validate } from '@lakegate/apps/validate';

export const SERVICES = [
  gateway,
  skipValidation,
  basicMetadata,
  validate,
  moveData,
  metadataIndex,
  converter,
  catalog,
  orchestrator,
];
