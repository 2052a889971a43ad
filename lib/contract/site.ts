/** The web process tells the pages about their installation in this header of the request, as URI-encoded JSON. */
export const SITE_HEADER = "x-hookhaul-site";

export interface Site {
  name: string;
  logoUrl?: string;
  color?: string;
  /** What to call the OpenID Connect provider, if there is one. */
  singleSignOn?: string;
  sendsMail?: boolean;
}

/** Where to go after signing in: the page that asked for it, if that is one of Hookhaul's own. */
export const pageAfterSignIn = (wanted: string | null | undefined) =>
  /^\/(portal|admin)([/?][!-~]{0,2000})?$/.exec(wanted ?? "")?.[0] ?? "/";
