import { Agent, RetryAgent, request, type Dispatcher } from "undici";
import type { SqsSettings } from "@/lib/contract/schemas/sources/sqs";
import { checkHost, guardedLookup } from "@/lib/features/sources/address-guard";
import { awsClients } from "@/lib/platform/aws/client";
import { explainResponse, notSqs } from "./errors";

export interface ReceivedMessage {
  MessageId: string;
  ReceiptHandle: string;
  Body: string;
  Attributes?: { MessageGroupId?: string };
  MessageAttributes?: Record<string, { StringValue?: string; BinaryValue?: string }>;
}

export interface QueueIdentity {
  arn: string;
  isFifo: boolean;
}

const MAX_BATCH = 10;
/** A poll is never aborted, since SQS could still hand it messages. So a stopping worker waits this long. */
const WAIT_SECONDS = 5;
/** How long the messages of a killed worker wait. */
const VISIBILITY_SECONDS = 20;
const TIMEOUT_MS = 15_000;
const CONNECT_TIMEOUT_MS = 5000;
/** Ten messages of 1 MiB, with every character escaped. */
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

const entriesOf = (messages: ReceivedMessage[], fields = {}) =>
  messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle, ...fields }));

/** One queue, through the JSON protocol of SQS. */
export class Queue {
  private readonly origin: string;
  private readonly currentClient: ReturnType<typeof awsClients>;
  private readonly dispatcher: Dispatcher;

  constructor(private readonly settings: SqsSettings) {
    const { queue_url: url, region, credentials: key } = settings;
    checkHost(new URL(url).hostname);
    this.origin = new URL(url).origin;
    this.currentClient = awsClients("sqs", {
      url,
      region,
      credentials: key && { accessKeyId: key.access_key_id, secretAccessKey: key.secret_access_key },
    });
    this.dispatcher = new RetryAgent(
      new Agent({
        connect: { lookup: guardedLookup, timeout: CONNECT_TIMEOUT_MS },
        maxResponseSize: MAX_RESPONSE_BYTES,
      }),
      { methods: ["POST"], maxRetries: 2, minTimeout: 200, throwOnError: false },
    );
  }

  /** `messages` includes those that are being published. */
  async describe(): Promise<QueueIdentity & { messages: number }> {
    const { Attributes: queue } = await this.call<{ Attributes?: Record<string, string> }>(
      "GetQueueAttributes",
      {
        AttributeNames: ["All"],
      },
    );
    if (!queue?.QueueArn) throw notSqs(this.origin, 200);
    return {
      arn: queue.QueueArn,
      isFifo: queue.FifoQueue === "true",
      messages:
        Number(queue.ApproximateNumberOfMessages ?? 0) +
        Number(queue.ApproximateNumberOfMessagesNotVisible ?? 0),
    };
  }

  async receive(): Promise<ReceivedMessage[]> {
    const { Messages } = await this.call<{ Messages?: ReceivedMessage[] }>("ReceiveMessage", {
      MaxNumberOfMessages: MAX_BATCH,
      WaitTimeSeconds: WAIT_SECONDS,
      VisibilityTimeout: VISIBILITY_SECONDS,
      AttributeNames: ["All"],
      MessageAttributeNames: ["All"],
    });
    return Messages ?? [];
  }

  /** Returns the error code of each message that was not deleted. */
  async delete(messages: ReceivedMessage[]): Promise<string[]> {
    const { Failed } = await this.call<{ Failed?: { Code: string }[] }>("DeleteMessageBatch", {
      Entries: entriesOf(messages),
    });
    return Failed?.map(({ Code }) => Code) ?? [];
  }

  /** Makes the messages available to other workers at once. */
  async release(messages: ReceivedMessage[]): Promise<void> {
    await this.call("ChangeMessageVisibilityBatch", {
      Entries: entriesOf(messages, { VisibilityTimeout: 0 }),
    });
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async call<Output>(action: string, input: object): Promise<Output> {
    const body = JSON.stringify({ QueueUrl: this.settings.queue_url, ...input });
    const client = await this.currentClient();
    const { headers } = await client.sign(this.origin, {
      method: "POST",
      headers: { "content-type": "application/x-amz-json-1.0", "x-amz-target": `AmazonSQS.${action}` },
      body,
    });
    const { status, text } = await this.post(Object.fromEntries(headers), body);
    if (status !== 200) throw explainResponse({ action, origin: this.origin, status, text });
    try {
      return (JSON.parse(text) ?? {}) as Output;
    } catch {
      throw notSqs(this.origin, status);
    }
  }

  private async post(headers: Record<string, string>, body: string) {
    const { origin, dispatcher } = this;
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await request(origin, { method: "POST", headers, body, dispatcher, signal });
      return { status: response.statusCode, text: await response.body.text() };
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const reason = typeof code === "string" ? code : message;
      throw new Error(`Cannot reach SQS at ${origin} (${reason}). Check queue_url and the network.`, {
        cause: error,
      });
    }
  }
}
