import { KeyRound, LogOut, UserRound } from "lucide-react";
import { useState } from "react";
import { useMe } from "@/components/auth/session";
import { clearLinkToken } from "@/components/auth/session/link-token";
import { ChangePasswordDialog } from "@/components/auth/sign-in/change-password";
import { signOut } from "@/components/auth/sign-in/requests";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { toast } from "@/components/ui/toast";
import { confirmDiscard } from "@/components/ui/unsaved-changes";

/** A portal link overrides a session, so the tab must indicate whose portal it shows. */
function LinkNotice({ tenantId }: { tenantId: string }) {
  function leave() {
    clearLinkToken();
    location.replace("/");
  }
  const notice = `Viewing ${tenantId} with a portal link`;
  return (
    <>
      <span
        data-link-notice
        title={notice}
        className="max-w-24 min-w-0 truncate text-compact text-muted lg:max-w-72"
      >
        <span className="max-lg:hidden">{notice}</span>
        <span className="lg:hidden">{tenantId}</span>
      </span>
      <Button variant="ghost" onClick={() => confirmDiscard(leave)}>
        Leave
      </Button>
    </>
  );
}

export function AccountMenu() {
  const { type, name, role, tenant } = useMe();
  const [changingPassword, setChangingPassword] = useState(false);
  if (type !== "user") {
    return (
      <>
        {role === "viewer" && <Badge>View only</Badge>}
        {tenant && window.top === window && <LinkNotice tenantId={tenant.id} />}
      </>
    );
  }
  const trigger = (
    <button
      type="button"
      aria-label="Account"
      className="grid size-8 shrink-0 place-items-center rounded-full bg-accent-soft text-accent"
    >
      <UserRound className="size-4" />
    </button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <div className="max-w-64 px-2 py-1.5 text-compact">
          <p className="truncate font-medium">{name}</p>
          <p className="truncate text-muted first-letter:uppercase">
            {role}
            {tenant && ` of ${tenant.name}`}
          </p>
        </div>
        <MenuSeparator />
        <MenuItem icon={KeyRound} onSelect={() => setChangingPassword(true)}>
          Change password
        </MenuItem>
        <MenuItem icon={LogOut} onSelect={() => confirmDiscard(() => signOut().catch(toast.error))}>
          Sign out
        </MenuItem>
      </Menu>
      {changingPassword && <ChangePasswordDialog onClose={() => setChangingPassword(false)} />}
    </>
  );
}
