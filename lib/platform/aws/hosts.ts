export type AwsService = "s3" | "sqs";

const REGION = String.raw`(?<region>(?:[a-z]{2}|eusc)(?:-[a-z]+)+-\d+)`;
const DOMAIN = String.raw`(?:amazonaws\.(?:com|com\.cn|eu)|api\.aws)`;
const VPC_ENDPOINT = String.raw`vpce-[a-z0-9-]+`;
const VPC_DOMAIN = String.raw`vpce\.amazonaws\.com(?:\.cn)?`;

const patterns = (...hosts: string[]) => hosts.map((host) => new RegExp(`^${host}$`));

/** Anybody can have a name under amazonaws.com, for an instance, a load balancer or an API, so a suffix proves nothing. */
const SERVICE_HOSTS: Record<AwsService, RegExp[]> = {
  s3: patterns(
    String.raw`s3\.amazonaws\.com`,
    String.raw`s3(?:-fips)?(?:\.dualstack)?[.-]${REGION}\.${DOMAIN}`,
    String.raw`bucket\.${VPC_ENDPOINT}\.s3\.${REGION}\.${VPC_DOMAIN}`,
  ),
  sqs: patterns(
    String.raw`sqs(?:-fips)?\.${REGION}\.${DOMAIN}`,
    String.raw`(?:${REGION}\.)?queue\.amazonaws\.com(?:\.cn)?`,
    String.raw`${VPC_ENDPOINT}\.sqs\.${REGION}\.${VPC_DOMAIN}`,
  ),
};

/** The region of one of the service's own hosts, and undefined for any other URL. */
export function awsRegionOf(service: AwsService, url: string): string | undefined {
  const { protocol, host } = new URL(url);
  const match = SERVICE_HOSTS[service].map((pattern) => pattern.exec(host)).find(Boolean);
  return match && protocol === "https:" ? (match.groups?.region ?? "us-east-1") : undefined;
}

export const endpointVariable = (service: AwsService) => `AWS_ENDPOINT_URL_${service.toUpperCase()}`;

/** Whether a request to `url` may be signed with the server's own AWS credentials. */
export function acceptsChainCredentials(
  service: AwsService,
  url: string,
  env: Record<string, string | undefined> = process.env,
): boolean {
  const named = env[endpointVariable(service)] || env.AWS_ENDPOINT_URL || "";
  return awsRegionOf(service, url) !== undefined || URL.parse(named)?.origin === new URL(url).origin;
}
