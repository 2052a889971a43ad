import { csvHeader, csvLine } from "./csv";
import { receivedDelivery, type ReceivedDelivery } from "./schemas/selection-report";

const COLUMNS = receivedDelivery.keyof().options;

export const RECEIVED_CSV_HEADER = csvHeader(COLUMNS);

export const receivedCsvLine = (row: ReceivedDelivery) => csvLine(COLUMNS.map((column) => row[column]));
