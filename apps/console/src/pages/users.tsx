import type { User } from '@toolgate/sdk';
import { api } from '../api.ts';
import { NameLink, Note, Words } from '../parts/cells.tsx';
import { Empty } from '../parts/feedback.tsx';
import { userPage } from '../parts/links.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { useSearchBox } from '../parts/search.tsx';
import { type Column, PagedTable } from '../parts/table.tsx';
import { AddUser, InviteUser, signsInBy, UserStatus } from '../users/actions.tsx';

const columns: Column<User>[] = [
  {
    title: 'Person',
    cell: ({ id, email, name }) => (
      <>
        <NameLink href={userPage(id)} name={email} />
        {name && <Note>{name}</Note>}
      </>
    ),
  },
  { title: 'Roles', cell: ({ roles }) => roles.join(', ') },
  { title: 'Groups', cell: ({ groups }) => <Words words={groups} most={3} /> },
  { title: 'Signs in by', cell: signsInBy },
  { title: 'Status', cell: UserStatus },
];

export function UsersPage() {
  const search = useSearchBox('Search people');
  return (
    <>
      <PageHeader
        title="Users"
        actions={
          <>
            <AddUser />
            <InviteUser />
          </>
        }
      >
        The people for whom agents act, and those who approve, audit and administer.
      </PageHeader>
      {search.box}
      <PagedTable
        label="Users"
        source={['users', search.text]}
        list={() => api.users.search(search.text)}
        columns={columns}
        rowKey={({ id }) => id}
        empty={search.nothing || <Empty title="Nobody yet" />}
      />
    </>
  );
}
