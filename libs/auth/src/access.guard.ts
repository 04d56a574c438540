import { spaceSchema, warehouseOf, type Space } from '@lakegate/events';
import {
  createParamDecorator,
  ForbiddenException,
  Injectable,
  NotFoundException,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import passport from 'passport';
import { Strategy } from 'passport-http-bearer';
import type { Caller, SpaceRole } from './caller.js';
import { Identity } from './identity.js';

/**
 * Who may call a route: anyone, any valid token, only Lakegate's services, or a role in the space that the request names.
 * A `manager` is its trustee or an admin. A route without a rule is closed to all.
 */
export const Access = Reflector.createDecorator<'public' | 'signed-in' | 'service' | 'manager' | SpaceRole>();

/** Rights that depend on what is public and who owns what, which a token alone does not tell. */
export abstract class OpenAccess {
  abstract grants(caller: Caller, token: string, role: SpaceRole, space: Space): Promise<boolean>;
}

const callers = new WeakMap<FastifyRequest, Caller>();

const requestOf = (context: ExecutionContext): FastifyRequest => context.switchToHttp().getRequest();

export const CurrentCaller = createParamDecorator((_data, context) => callers.get(requestOf(context)));

const tokenOf = ({ headers }: FastifyRequest): string => headers.authorization!.split(' ')[1]!;

export const CurrentToken = createParamDecorator((_data, context) => tokenOf(requestOf(context)));

export const CurrentSpace = createParamDecorator((_data, context) => spaceOf(requestOf(context)));

class NoSuchWarehouseException extends NotFoundException {}

/** From the path; else from `?warehouse=`, as Iceberg clients first ask, or from the access manager's parameters. */
function spaceOf({ params, query, routeOptions }: FastifyRequest): Space {
  const named = query as Record<string, unknown>;
  const [organization, space] =
    typeof named.warehouse === 'string' ? named.warehouse.split(/\/(.*)/s) : [named.organization, named.space];
  const { data } = spaceSchema.safeParse({ organization, space, ...(params as object) });
  if (!data && routeOptions.url?.endsWith('/iceberg/v1/config'))
    throw new NoSuchWarehouseException('Set warehouse to ORG/SPACE, such as local/default.');
  if (!data) throw new ForbiddenException('The request names no valid organization and space.');
  return data;
}

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly identity: Identity,
    private readonly reflector: Reflector,
    private readonly open: OpenAccess,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.getAllAndOverride(Access, [context.getHandler(), context.getClass()]) as
      Parameters<typeof Access>[0] | undefined;
    if (rule === 'public') return true;
    const request = requestOf(context);
    const caller = await this.authenticate(request);
    callers.set(request, caller);
    if (!rule) return false;
    if (rule === 'signed-in') return true;
    if (rule === 'service') return caller.isService;
    const space = spaceOf(request);
    if (rule === 'manager' && caller.administers(space)) return true;
    const role = rule === 'manager' ? 'trustee' : rule;
    if (caller.has(role, space) || (await this.open.grants(caller, tokenOf(request), role, space))) return true;
    throw new ForbiddenException(`This needs the ${role} role in ${warehouseOf(space)}.`);
  }

  private authenticate({ headers }: FastifyRequest): Promise<Caller> {
    // Passport keeps a request's callbacks on the strategy that it is given, so requests must never share one.
    const bearer = new Strategy((token, done) => {
      this.identity.verify(token).then((caller) => done(null, caller ?? false), done);
    });
    return new Promise((resolve, reject) => {
      const finish = (error: Error | null, caller?: Caller | false): void => {
        if (caller) resolve(caller);
        else reject(error ?? new UnauthorizedException('Send a valid bearer token; `lakegate token` prints one.'));
      };
      // Given only the headers, the strategy takes no token from a URL, which would end up in logs.
      (passport.authenticate(bearer, finish) as (...args: unknown[]) => void)({ headers }, {}, reject);
    });
  }
}
