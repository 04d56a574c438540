import {
  ActionIcon,
  AppShell,
  Burger,
  Button,
  Group,
  NativeSelect,
  NavLink,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from '@mantine/core';
import { useDisclosure, useMediaQuery } from '@mantine/hooks';
import { Activity, Inbox, LibraryBig, LogOut, Moon, SquareTerminal, Sun, Upload, Workflow } from 'lucide-react';
import { Suspense, useRef, type ReactNode } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Link, Outlet, useLocation, useNavigate } from 'react-router';
import type { Me } from '../api/client.js';
import { signOut } from '../api/session.js';
import { useSpace } from '../api/space.js';
import logo from '../logo.svg';
import { Failure, Loading } from '../parts/loaded.js';

export function Shell({ me }: { me: Me }): ReactNode {
  const { path, link, mayUpload, isTrustee } = useSpace();
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const [isOpen, menu] = useDisclosure();
  const isWide = useMediaQuery('(min-width: 48em)', true);
  const { setColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === 'dark';
  const main = useRef<HTMLElement>(null);
  const current = `${path.organization}/${path.space}`;
  const spaces = new Set([...me.spaces.map(({ organization, space }) => `${organization}/${space}`), current]);
  const section = pathname.split('/')[3]?.replace(/^(tables|dataset)$/, 'catalog');
  const pages = [
    ...(mayUpload ? [['upload', 'Upload', Upload] as const] : []),
    ['ingestions', 'Ingestions', Inbox] as const,
    ['catalog', 'Catalog', LibraryBig] as const,
    ['sql', 'SQL', SquareTerminal] as const,
    ['pipelines', 'Pipelines', Workflow] as const,
    ...(isTrustee ? [['operations', 'Operations', Activity] as const] : []),
  ];

  return (
    <AppShell
      // A graph or a map measures its width once, which must not be in the middle of a transition.
      transitionDuration={0}
      header={{ height: 56 }}
      navbar={{ width: 200, breakpoint: 'sm', collapsed: { mobile: !isOpen } }}
      padding={{ base: 'sm', sm: 'lg' }}
    >
      <AppShell.Header>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Button className="skip-link" size="xs" onClick={() => main.current!.focus()}>
            Skip to the page
          </Button>
          <Burger
            opened={isOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Menu"
            aria-expanded={isOpen}
          />
          <img src={logo} alt="" width={28} />
          <Text fw={700} w={146} visibleFrom="sm">
            Lakegate
          </Text>
          <NativeSelect
            aria-label="Space"
            data={[...spaces]}
            value={current}
            onChange={({ target }) => void navigate(`/${target.value}`)}
            mr="auto"
          />
          <Text size="sm" c="dimmed" visibleFrom="sm" truncate>
            {me.userName}
          </Text>
          <ActionIcon
            variant="default"
            size="lg"
            aria-label={isDark ? 'Use light colours' : 'Use dark colours'}
            onClick={() => setColorScheme(isDark ? 'light' : 'dark')}
          >
            {isDark ? <Sun size={18} /> : <Moon size={18} />}
          </ActionIcon>
          <ActionIcon variant="default" size="lg" aria-label="Sign out" title="Sign out" onClick={() => void signOut()}>
            <LogOut size={18} />
          </ActionIcon>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="xs" aria-label="Pages" inert={!isWide && !isOpen}>
        {pages.map(([page, label, Icon]) => (
          <NavLink
            key={page}
            component={Link}
            to={link(page)}
            label={label}
            leftSection={<Icon size={18} />}
            active={page === section}
            aria-current={page === section ? 'page' : undefined}
            onClick={menu.close}
            bdrs="md"
          />
        ))}
      </AppShell.Navbar>
      {/* The key keeps what was typed in one space out of another. */}
      <AppShell.Main key={current} ref={main} tabIndex={-1} style={{ outline: 0 }}>
        <ErrorBoundary
          resetKeys={[pathname]}
          fallbackRender={({ error }) => (
            <Failure title="This page has failed" error={error as Error} retry={() => location.reload()} />
          )}
        >
          <Suspense fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </ErrorBoundary>
      </AppShell.Main>
    </AppShell>
  );
}
