type Load<Row> = (page: {
  limit: number;
  cursor?: string;
}) => Promise<{ data: Row[]; next_cursor: string | null }>;

/** For lists that stay short, such as a tenant's endpoints. */
export async function allPages<Row>(load: Load<Row>, cursor?: string): Promise<Row[]> {
  const { data, next_cursor } = await load({ limit: 250, cursor });
  return next_cursor ? [...data, ...(await allPages(load, next_cursor))] : data;
}
