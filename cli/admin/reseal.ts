import { reencryptSecrets } from "@/lib/features/master-key/reencrypt";
import { printFromDatabase } from "./database";

export const printReseal = () => printFromDatabase(reencryptSecrets);
