import { Readable } from 'node:stream';
import { InputError } from '@lakegate/errors';
import type { FastifyRequest } from 'fastify';

const LARGEST_BYTES = 1 << 20;

/** The fields of a form, URL-encoded or in parts. Empty ones count as left out. */
export async function formOf({ headers, body, raw }: FastifyRequest): Promise<Record<string, unknown>> {
  if (body !== undefined) return { ...body };
  if (!headers['content-type']) return {};
  if (!(Number(headers['content-length']) <= LARGEST_BYTES))
    throw InputError.of('form', 'A form has a Content-Length of at most 1 MB.');
  const form = await new Response(Readable.toWeb(raw) as ReadableStream, {
    headers: { 'content-type': headers['content-type'] },
  })
    .formData()
    .catch(() => {
      throw InputError.of(
        'form',
        'The body is no form. Send application/x-www-form-urlencoded or multipart/form-data.',
      );
    });
  return Object.fromEntries([...form].filter(([, value]) => value !== ''));
}
