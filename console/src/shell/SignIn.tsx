import logo from "../logo.svg";
import { Notice } from "../parts";

export function SignIn({ problem, onSubmit }: { problem?: string; onSubmit(secret: string): Promise<void> }) {
  return (
    <main className="sign-in">
      <form className="card stack" action={(form) => onSubmit(String(form.get("secret")).trim())}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Living Skills</h1>
        <p className="muted">
          Open the link that <code>living-skills serve</code> printed (<code>living-skills token link</code> makes a new
          one), or ask an admin for an invitation (<code>living-skills token invite NAME</code>).
        </p>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <label>
          Invitation or token
          <input name="secret" type="password" autoComplete="off" required autoFocus />
        </label>
        <button className="primary">Sign in</button>
      </form>
    </main>
  );
}
