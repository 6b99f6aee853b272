# Long tasks as agents get them, each with the short lessons that should reach it. A model wrote and labelled them.
- task: >-
    Support keeps asking for a way to see when a customer last ordered. Please add a nullable `last_ordered_at` column
    to the customers table, backfill it from orders, and index it so that the admin list can sort by it. We are on
    Postgres 15 with Alembic, and the table has about forty million rows. This has to go out on Thursday without
    downtime. When you are done, open a pull request, describe how to roll it back, and tag Priya's team for review.
    Don't touch the reporting views, which somebody else is rewriting.
  lessons:
    - CREATE INDEX CONCURRENTLY cannot run in a transaction; wrap it in Alembic's autocommit_block().
    - Backfill large tables in batches of 5,000 rows, or the replicas lag by minutes.
    - Set lock_timeout before adding a column in Postgres, so that a blocked migration does not stall every query.
- task: >-
    The checkout end-to-end suite has been red about one run in five since last week, and people have started to merge
    without it. Find out why. The failures are mostly in payment.spec.ts, where Playwright times out waiting for the
    confirmation banner, but I have also seen the address form fail. It never happens on my laptop, only in CI. Do not
    just raise the timeout or add retries. Write up the cause, fix it, and run the suite twenty times to show that it
    holds. If it turns out to be a real bug in the app, stop and tell me first.
  lessons:
    - Playwright's networkidle never fires on checkout, because the analytics beacon polls. Wait for the locator.
    - Flaky end-to-end tests in CI are usually parallel workers sharing one test account.
    - The card form in the payment spec is inside an iframe, so use frameLocator.
- task: >-
    Roll out version 2.14 of the notifications service to the staging cluster and then to production. The Helm chart is
    in deploy/charts, and the image was built this morning. This release reads two new environment variables from its
    ConfigMap, which are listed in the changelog. Watch the error rate for ten minutes after each stage, and go back to
    the old version if it is above one percent. Post a summary in the release channel afterwards, with the time each
    stage began and ended, and anything that surprised you along the way.
  lessons:
    - Pods do not restart when a ConfigMap changes; run kubectl rollout restart.
    - Pass --atomic to helm upgrade, or a failed release stays in pending-upgrade.
    - The notifications service needs 90 seconds to pass its readiness probe.
- task: >-
    Finance sent the quarterly export again, attached as q3_sales.csv. Load it with pandas, drop the test accounts,
    convert all amounts to euros with the rates in rates.json, and make one Excel workbook with a sheet for each region
    and a summary sheet in front. The totals must be formulas, as they like to change numbers by hand. Last time the
    customer numbers did not match the ones in their system, and nobody found out why, so check a few. Keep the script,
    since we will need it again in January.
  lessons:
    - Read customer numbers with dtype=str, or pandas drops their leading zeros.
    - Finance's CSV exports use semicolons and the cp1252 encoding.
    - openpyxl writes formulas but does not calculate them; recalculate the workbook with LibreOffice.
- task: >-
    A few customers were charged once but got two confirmation emails and double credits. Our guess is the handler for
    Stripe's checkout.session.completed event in api/webhooks.py. Reproduce the problem with a test, fix it, and write
    a one-off script that lists the affected accounts since the first of the month, without changing them. While you
    are there, we also see a handful of 400 responses from that endpoint each day in the logs. Have a look at those
    too, but keep it to a separate commit, so that it can be reverted alone.
  lessons:
    - Stripe delivers webhooks at least once. Deduplicate on the event id.
    - Verify a webhook's signature against the raw request body, not the parsed JSON.
- task: >-
    Our image for the web app has grown to 2.3 GB and takes fourteen minutes to build on every push, even when only a
    README changed. Get both numbers down. The Dockerfile is at the top of the repository; it installs Node and Python
    dependencies, builds the frontend, and copies everything in. Half of the team has Apple laptops and production is
    x86, so it must keep working on both. Don't change the base distribution without asking. Report the size and the
    time before and after, and explain each change in a sentence.
  lessons:
    - Copy the lockfile and install dependencies before COPY . . so that Docker keeps the layer cached.
    - Images built on Apple Silicon fail in production with "exec format error" unless --platform is set.
    - Add node_modules and .git to .dockerignore; they make up most of the build context.
- task: >-
    We need a new private bucket for audit logs in the production AWS account, with versioning, and a rule that moves
    objects to cold storage after ninety days. Add it to the Terraform in infra/storage. While you are in there, move
    the three existing buckets into the new module that Sam wrote, so that they all look alike. Nothing may be deleted
    or recreated. Show me the plan before you apply anything, and make sure the ingestion role can write to the new
    bucket and that only the security group can read from it.
  lessons:
    - Moving a Terraform resource into a module destroys it unless you add a moved block.
    - Writing to an encrypted S3 bucket also needs kms:GenerateDataKey on the IAM role.
- task: >-
    Hi, I booked a trip from Boston to Denver for my mother and myself on the 14th of May, and something has come up at
    work. I would like to move the return flight two days later, preferably in the afternoon, and add a checked bag
    for her. I think we bought the cheapest fare. If there is a difference to pay, use the gift card on my profile
    first and put the rest on my Visa. If it costs more than two hundred dollars, I would rather cancel the whole
    thing and get my money back. I can't find the confirmation number, sorry.
  lessons:
    - Basic economy flights cannot be changed; upgrade the cabin first, then change the flight.
    - When a traveller has no confirmation number, list the reservations on their profile.
    - A change to a booking takes one payment method, so a gift card cannot be combined with a credit card.
- task: >-
    Users in Sydney and Auckland say that their daily digest arrives on the wrong day, and twice last month some people
    in Europe got none at all. The job is a Celery beat task in digests/tasks.py that runs every hour and picks the users
    for whom it is seven in the morning. Work out what is going wrong, and add tests that would have caught it. I would
    prefer a small fix to a rewrite. Please also tell me roughly how many people were affected, so that I can decide
    whether we need to send an apology.
  lessons:
    - Store each user's time zone by name, not as a UTC offset, which breaks at daylight saving.
    - Two Celery beat processes run during a deploy, so scheduled tasks must be idempotent.
- task: >-
    Attached are about sixty supplier invoices as PDF files, some made by software and some scanned on the office
    copier. Pull out the supplier, the invoice number, the date, each line item and the total, and put them in one JSON
    file that follows schema.json. Where you are not sure of a value, leave it null and list the file at the end
    instead of guessing. The line items should add up to the total. A few of the documents are in German, and at least
    one is a credit note rather than an invoice.
  lessons:
    - pdfplumber returns no text for scanned pages; run OCR on them at 300 dpi.
    - German invoices write 1.234,56 for 1234.56.
- task: >-
    Publish the next version of our JavaScript SDK. Go through what was merged since the last tag, decide whether it
    is a minor or a major release, update the changelog and the version, and push the tag so that the GitHub Actions
    workflow sends it to npm. One of the changes drops Node 16, I believe. After it is out, install it in an empty
    project and check that both import and require work, since we broke that in the spring and only heard about it
    from a customer a week later.
  lessons:
    - A tag pushed with GITHUB_TOKEN does not trigger other workflows.
    - Run npm pack --dry-run before publishing; dist/ was once left out of the package.
    - Dropping support for a Node version counts as a breaking change.
- task: >-
    People get logged out at random, mostly those who keep several tabs open, and it has got worse since we shortened
    the lifetime of access tokens to five minutes. The frontend is React, and it talks to our OAuth server through the
    wrapper in src/lib/http.ts. There is a HAR file from one affected user in the ticket. Find the cause and propose a
    fix, but do not lengthen the lifetime again, as the security review asked for it. Safari seems to be affected more
    than other browsers, though that may be chance.
  lessons:
    - Refresh tokens rotate, so two tabs refreshing at once revoke the session. Use a Web Lock.
    - Safari blocks third-party cookies, which breaks silent login in an iframe.
