/** "api_key.created" reads "API key created". */
export const actionLabel = (action: string): string =>
  action.replace(/[._]/g, " ").replace(/^api\b|^./, (start) => start.toUpperCase());
