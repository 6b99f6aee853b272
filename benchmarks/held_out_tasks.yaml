# Held-out search tasks. They are model-labelled, from the skills' names, descriptions and text, and were written
# without running any search. A task has a list of needs, and any one of the skill folders named in a need meets it.
everyday:
  # Documents, media and personal work
  combine these three pdfs into one file: [pdftk-server]
  add a pivot table to my sales spreadsheet: [xlsx]
  my downloads folder is a total mess: [file-organizer]
  shrink all these photos to 800 pixels wide:
    [image-manipulation-image-magick transloadit-media-processing]
  type out everything that's said in this video: [speech-to-text transloadit-media-processing]
  turn this article into something I can listen to while driving: [audiobook gtts openai-tts elevenlabs-tts]
  make me a picture of a fox in a raincoat: [generate-image nano-banana-pro-openrouter]
  draw a flowchart of how refunds get approved:
    [excalidraw-diagram-generator draw-io-diagram-generator drawio plantuml-ascii]
  move my dentist appointment to friday afternoon: [google-calendar-skill google-workspace-cli]
  write up who agreed to do what on today's call: [meeting-minutes]
  biology final is on monday, help me study these notes: [exam-ready]
  fix up my resume for this backend developer opening: [technical-job-search]
  my yearly self review is due and I'm blanking: [performance-review-writer brag-sheet]
  make my essay sound less like chatgpt wrote it: [avoid-ai-writing content-humanizer]
  any flights from denver to boston on march 12: [search-flights]
  is this voice message a real person or AI: [resemble-detect]
  # Marketing, sales and running a company
  which of our facebook ads should we turn off: [ad-campaign-analyzer paid-ads campaign-analytics]
  write a few welcome emails for new subscribers: [email-sequence email-template-builder]
  reward customers for bringing in their friends: [referral-program]
  get star ratings to show under our google listing: [schema-markup]
  why does chatgpt recommend our rivals and never us: [ai-seo]
  what should we post on instagram next month: [social-content social-media-manager]
  how many months until we run out of money: [cfo-advisor startup-financial-modeling startup-metrics-framework]
  is it smarter to lease or buy a delivery van: [business-investment-advisor]
  how big is the market for dog grooming software: [market-sizing-analysis]
  need an offer letter for our first employee: [employment-contract-templates]
  what should I ask candidates for a senior engineer job: [interview-system-designer]
  a bigger company wants to buy us, now what: [ma-playbook]
  have to tell our investors we missed the quarter:
    [gtm-board-and-investor-communication board-deck-builder board-prep ceo-advisor internal-narrative]
  draft an NDA for a freelance designer: [contract-and-proposal-writer]
  forty feature requests and no idea which to build first: [product-manager-toolkit agile-product-owner]
  our team never finishes what we put in the sprint: [scrum-master agile-product-owner]
  make a jira filter for my overdue tickets: [jira-expert]
  # Compliance and security
  a customer in france wants all their data erased: [gdpr-data-handling gdpr-dsgvo-expert gdpr-compliant]
  what does it take to sell our glucose monitor in america: [fda-consultant-specialist regulatory-affairs-head]
  big client is asking for a soc2 report we don't have: [soc2-compliance ciso-advisor senior-secops]
  check if any of our buckets are open to the public: [cloud-security aws-resource-query]
  look through my code for security holes: [security-review security-pen-testing senior-security senior-secops]
  what's going on in this wireshark capture: [pcap-triage-tshark protocol-reverse-engineering]
  figure out what this exe does without the source: [binary-analysis-patterns]
  could someone drain the funds from my smart contract: [solidity-security]
  # Web, mobile and games
  add a dark mode to our site: [design-system-patterns tailwind-design-system visual-design-foundations]
  make the sections fade in as you scroll down:
    [gsap-framer-scroll-animation epic-design interaction-design premium-frontend-ui]
  I'm passing props through six components, is there a better way: [react-state-management web-component-design]
  apple keeps rejecting my app: [apple-appstore-reviewer]
  let people pay monthly by card on my site: [stripe-integration stripe-integration-expert billing-automation]
  add sign in with google to my app: [auth-implementation-patterns saas-scaffolder]
  grab all the product prices off this website: [browser-automation]
  make a snake game I can play in the browser: [game-engine]
  add a teleport home command to my minecraft server: [minecraft-plugin-development]
  change the footer in my wordpress theme: [content-management-systems]
  # Programming
  our playwright tests fail randomly about half the time: [fix pw e2e-testing-patterns]
  how do I make my python library pip installable: [python-packaging python-pypi-package-builder]
  this function is 400 lines long, break it up:
    [refactor refactor-method-complexity-reduce java-refactoring-extract-method python-design-patterns]
  my c# app shows times an hour off since the clocks changed: [dotnet-timezone]
  my go program hangs waiting on a channel: [go-concurrency-patterns]
  write unit tests for this java class: [java-junit spring-boot-testing tdd-guide]
  this project needs a readme: [create-readme readme-blueprint-generator]
  list what changed since the last version for our users:
    [changelog-generator changelog-automation release-manager roadmap-communicator github-release]
  # Operations
  apt says I have broken packages and won't install anything: [debian-linux-triage]
  point my domain at the new server: [namecheap]
  github actions takes 40 minutes on every push: [github-actions-efficiency]
  what azure permission does someone need to just read blobs: [azure-role-selector]
  set up office 365 accounts for twenty new hires: [ms365-tenant-manager]
  my power automate flow stopped working yesterday: [flowstudio-power-automate-debug]
  rename a column in production without taking the app down:
    [database-migration migration-architect database-designer sql-database-assistant]
  # Data and AI
  my power bi report takes a minute to open: [power-bi-performance-troubleshooting power-bi-dax-optimization]
  version B got more signups, is that just luck:
    [statistical-analyst ab-test-setup experiment-designer senior-data-scientist]
  match up two customer lists where the names are spelled differently: [fuzzy-match]
  I want a chatbot that answers from our company docs: [rag-implementation rag-architect pinecone-rag]
  qdrant is eating all the ram on our server:
    [memory-usage-optimization debugging qdrant-performance-optimization qdrant-monitoring]
  get my fine-tuned model small enough to run in ollama: [quantized-export]
  can users trick our support bot into ignoring its instructions: [ai-security ai-prompt-engineering-safety-review]
  how many coins are in this picture: [object-counter]
  # Science and engineering
  turn this list of DOIs into a bibliography: [citation-management]
  what's the molecular weight of ibuprofen: [pubchem-database rdkit]
  get the seismograms from last week's quake in japan: [obspy-datacenter-client]
  what P and I values should my heater controller use: [imc-tuning-rules]
  which stocks did berkshire buy last quarter: [13f-analyzer]
  how much plastic will this stl take to print: [mesh-analysis]
long:
  ? |
    Our housing charity has about 200 supplier statements in /data/statements, all PDFs with a table of invoices on
    each page. The bookkeeper's own list of suppliers is /data/suppliers.csv, but the names rarely agree: one says
    "Ltd", the other "Limited", and some are simply mistyped. Pull out every invoice line, work out which supplier on
    our list it belongs to, and set aside the ones you are unsure of. The treasurer wants an Excel workbook with one
    sheet of all the lines and another of totals by supplier and month, using live formulas so that she can correct
    a figure later. Save it as /data/out/suppliers.xlsx.
  : - pdf convert-pdf-to-md marker
    - fuzzy-match
    - xlsx
  ? |
    The residents' association recorded its two-hour committee meeting, and the only copy is /media/october.mp4. Nobody
    took notes. First get down what was said, with times, so that we can check any disputed point against the video.
    From that, write the official record: who attended, what was decided, and each follow-up job with its owner and
    deadline. Leave out the chat about parking at the start. Most of the committee can only open Word files, so draft
    in Markdown if you like but hand over a tidy .docx with headings and a table of the jobs. Put both files in
    /media/out.
  : - speech-to-text transloadit-media-processing
    - meeting-minutes
    - md-to-docx docx file-conversion
  ? |
    Two of us have five days off from 9 May and 1,800 dollars to spend. We live in Minneapolis and would like to fly
    to Texas, stay in two different cities and drive between them, as long as the drive is under four hours. Find the
    flights out and back, and somewhere to sleep each night that is a whole apartment rather than a shared room. For
    each day suggest two things worth seeing, plus lunch and dinner, without repeating a restaurant. One of us loves
    Mexican food. Use only the travel data that is on this machine, and write the plan with a running total to
    /root/trip.json.
  : - search-flights
    - search-driving-distance
    - search-accommodations
    - search-attractions
    - search-restaurants
  ? |
    There was a swarm of small earthquakes near Ridgecrest in the second week of August, and the public catalogue seems
    to miss most of them. Fetch the continuous three-component recordings for that week from every station within 60 km.
    Use a pretrained neural network to mark the P and S arrivals, as there are far too many to do by eye. Then work out
    where and when each event began, bearing in mind that some of the arrivals will be wrong. I need a CSV with origin
    time, latitude, longitude, depth and the number of stations used, saved as /root/catalog.csv, and a note on how many
    events are new.
  : - obspy-datacenter-client
    - seisbench-model-api seismic-picker-selection
    - adloc-fastapi
  ? |
    The curing oven on line 2 overshoots by 15 degrees whenever the setpoint changes. There is a simulator of it in
    /lab/oven.py, and we have no model of how it behaves. Plan a test on the heater input that will reveal its response,
    run it, and estimate the gain and time constant from the logged temperatures. Use those to calculate settings for a
    PI controller that settles within five minutes. Whatever the controller asks for, the heater must cut out above
    210 C or if the sensor gives nonsense. Save the raw log, the fitted values and the controller settings as three JSON
    files in /lab/results.
  : - excitation-signal-design
    - first-order-model-fitting scipy-curve-fit
    - imc-tuning-rules
    - safety-interlocks
  ? |
    A wind developer says that congestion on the line between buses 64 and 65 is pushing up what customers in the east
    pay for electricity. The network is in /grid/case.json, in MATPOWER layout. Load the buses, generators and branches,
    then find the cheapest way to meet demand while keeping every line within its rating; the usual lossless linear
    approximation is fine. Report the price at each bus and which lines are at their limit. Repeat with that one line
    rated 25% higher, and tell us how total cost changes and which five buses see the largest drop in price. Write the
    results to /grid/report.json.
  : - power-flow-data
    - dc-power-flow
    - economic-dispatch
    - locational-marginal-prices
  ? |
    Our shift-planning app for cafes opens to the public in six weeks, and so far we have a waiting list of 900 owners
    and nothing else. Lay out what should happen in each week before and after the day itself, including Product Hunt.
    Build the page that visitors will arrive on, as React components, with a headline, plans and common questions. Write
    the five emails that people on the list will get, and say when each goes out. We also want to know afterwards which
    channel brought each trial, so specify the events and campaign tags for Google Analytics. Put it all in
    /work/opening.
  : - launch-strategy gtm-0-to-1-launch marketing-strategy-pmm
    - landing-page-generator
    - email-sequence
    - analytics-tracking
  ? |
    We sell stock-keeping software to veterinary clinics and plan to raise a seed round in the spring. Monthly billing
    for the last two years is in /data/billing.csv. Investors have asked for three things. First, how much could be sold
    in total across the US and Canada, worked up from the number of clinics. Second, how healthy the business is today:
    recurring revenue, customer losses, cost to win a customer and how long that takes to earn back. Third, a projection
    of revenue, spending and cash for four years, with a cautious and a hopeful case. State each assumption and save the
    three parts under /data/round.
  : - market-sizing-analysis
    - saas-metrics-coach startup-metrics-framework cfo-advisor
    - startup-financial-modeling cfo-advisor
  ? |
    We make a wearable patch that warns of irregular heart rhythm, and we want to sell it in Germany next year. Work out
    which class it falls into under the European rules and list what the technical file must contain. Our hazard
    analysis is a half-finished spreadsheet, so redo it properly, with severity, likelihood, controls and what risk is
    left. During the pilot, eleven patches came unstuck within a day; open a formal investigation, trace the cause from
    /qms/complaints.csv, and say how we will prove that the fix worked. The phone app uploads heart data to our servers,
    so we also need a privacy impact assessment.
  : - mdr-745-specialist regulatory-affairs-head
    - risk-management-specialist
    - capa-officer
    - gdpr-dsgvo-expert gdpr-data-handling gdpr-compliant
  ? |
    A workstation in our accounts office began contacting an unfamiliar address every minute last night. It has been
    unplugged, and we have a dump of its RAM in /case/ws14.raw and two hours of traffic in /case/edge.pcap. Find which
    process was responsible and whether code was injected into it. From the traffic, describe the requests it made and
    what data left the building. Then write a Suricata signature that catches this pattern, and replay both that capture
    and /case/normal.pcap to show that it fires on the first and stays silent on the second. Write your findings to
    /case/findings.md.
  : - memory-forensics
    - pcap-triage-tshark protocol-reverse-engineering
    - suricata-rules-basics suricata-offline-evejson
  ? |
    We have 30,000 resolved helpdesk conversations in /data/tickets.jsonl and want an open 8B model that replies the way
    our best staff do. Turn the conversations into clean training examples in the model's chat format, with duplicates
    removed. Before any training, set up a fixed set of test cases and graders, and record how the untouched model does.
    We have a single 24 GB card, so train adapters rather than all the weights, and explain the settings you choose. The
    result has to run on staff laptops under llama.cpp, so finish with a file of no more than 6 GB and check that it
    still answers sensibly.
  : - dataset-curation trace-to-training-data
    - eval-harness-first llm-evaluation
    - lora-qlora-recipes
    - quantized-export
  ? |
    Our field technicians ask questions of an assistant that looks things up in 4,000 repair manuals. It does well on
    vague questions but misses exact part numbers such as KX-4471, and it often returns half of a table. Reconsider how
    the manuals are cut into pieces and which model turns them into vectors. Add plain word matching beside the vector
    lookup and merge the two result lists. We have 150 real questions with correct answers in /app/questions.csv; use
    them to score the assistant's answers before and after, including how often it makes things up. The code is in
    /app/assistant. Report the scores in one table.
  : - embedding-strategies rag-architect rag-implementation
    - hybrid-search-implementation search-strategies rag-implementation rag-architect
    - llm-evaluation eval-driven-dev phoenix-evals senior-prompt-engineer arize-evaluator
  ? |
    The claims system in /src/Claims is written in C# and talks to Oracle, whose licence ends in June. We are going to
    PostgreSQL. Start by going through the code for places where the two databases would quietly behave differently,
    such as blank strings, dates and sort order. Then rewrite the 35 PL/SQL procedures in /src/Claims/db so that their
    callers do not have to change. Finally, add tests for the data access classes that can run against either database
    with the same seed rows, so that we can show the auditors that the results agree. List anything that you could not
    carry over in /src/Claims/NOTES.md.
  : - reviewing-oracle-to-postgres-migration
    - migrating-oracle-to-postgres-stored-procedures
    - >-
      creating-oracle-to-postgres-migration-integration-tests scaffolding-oracle-to-postgres-migration-test-project
      planning-oracle-to-postgres-migration-integration-testing
  ? |
    The admin screens in /web/admin are stuck on React 16, and we need them on 18 before the end of the quarter. About
    sixty class components still use componentWillMount or componentWillReceiveProps. The theme and the current user are
    handed down with getChildContext, which must go too. All 300 tests are written with Enzyme, which has no adapter for
    the new version, so rewrite them to check what the user sees. Before you begin, tell us which packages in
    package.json will not work after the upgrade and what versions to move to. The screens must behave exactly as they
    do now, with no warnings in the console.
  : - react18-lifecycle-patterns react-modernization
    - react18-legacy-context
    - react18-enzyme-to-rtl
    - react18-dep-compatibility dependency-upgrade
  ? |
    Every morning an analyst runs fourteen SQL scripts by hand against Snowflake to produce the store sales tables, and
    twice this month the figures went out with a day missing. Rebuild the scripts in /analytics/sql as dbt models in
    layers, loading only new rows where that is possible. Add checks that stop the run when data is late, when an order
    appears twice or when a total is negative. Schedule the whole thing in Airflow for 05:00, to begin only once the
    tills' export has arrived, with retries and a message to the team on failure. It must be safe to rerun any past day.
  : - dbt-transformation-patterns snowflake-development senior-data-engineer
    - data-quality-frameworks senior-data-engineer
    - airflow-dag-patterns senior-data-engineer
  ? |
    Our regional managers have stopped using the Power BI sales report. It sits on one flat table of 90 columns, the
    year-on-year measures take half a minute to calculate, and the first page has nineteen charts on it. Reshape the
    data into facts and dimensions with a proper calendar, and make sure that each manager can see only their own
    region. Rewrite the slow measures, which I have pasted into /bi/measures.txt, without changing their results. Then
    propose a new layout of at most three pages, saying which kind of chart suits each question, for people who mostly
    read it on a tablet between shop visits.
  : - powerbi-modeling power-bi-model-design-review
    - power-bi-dax-optimization power-bi-performance-troubleshooting
    - power-bi-report-design-consultation
  ? |
    /code/tides is a folder of Python scripts for predicting tide heights, and other harbours have asked to use it. Make
    it something that they can install from PyPI, with a version number and a command to run. Annotate the public
    functions so that mypy passes in strict mode. There are no tests at all, so write some with pytest, faking the calls
    to the weather service. Have GitHub run those tests on three Python versions for every pull request. Last, write the
    front page of the repository, so that a stranger can see what it does and get a first prediction within two minutes.
  : - python-packaging python-pypi-package-builder
    - python-type-safety
    - python-testing-patterns pytest-coverage tdd-guide
    - github-actions-templates ci-cd-pipeline-builder
    - create-readme readme-blueprint-generator
  ? |
    A hospital that wants to buy our product has sent questions about how we protect our source code, and we cannot
    answer yes to any of them. The repository is on GitHub and is mostly TypeScript. Set things up so that every pull
    request is analysed for vulnerable code, and so that outdated libraries get update requests weekly, grouped to keep
    the noise down. Pushes that contain an access key should be refused. Also go through the nine files in
    .github/workflows: some run on pull requests from forks with write access, and none pins the actions that it uses.
    Summarise what changed in one page for the buyer.
  : - codeql sast-configuration
    - dependabot
    - secret-scanning
    - github-actions-hardening
  ? |
    Our ticketing platform is made of twelve services, and when buying a ticket gets slow nobody can tell which one is
    to blame. At present we have only log files. Collect request rates, errors and timings from every service with
    Prometheus, keeping thirty days of history. Make it possible to follow a single purchase from the gateway through
    each service that it touches and see where the time went. Then build two screens for the wall, one giving the health
    of everything at a glance and one for digging into a single service. Keep all the configuration as files in
    /ops/monitoring.
  : - prometheus-configuration observability-designer
    - distributed-tracing service-mesh-observability observability-designer
    - grafana-dashboards observability-designer
  ? |
    A climbing gym wants an app for its members on both iPhone and Android, from one codebase using Expo. Members log
    the routes that they have climbed, and this has to work in the basement, where there is no signal, and catch up
    later. Build that in /apps/gym. Design the PostgreSQL tables behind it too, for members, walls, routes and attempts,
    with sensible keys, constraints and indexes. When it is ready we will publish it, so research what climbers search
    for in the two stores and write the title, subtitle, keywords and description for each, within their length limits.
    Do not submit anything yet.
  : - react-native-architecture
    - postgresql database-schema-designer database-designer
    - app-store-optimization
  ? |
    We have closed our funding and will grow from nine people to twenty-five over the next year. Work out which roles to
    fill in which quarter, with salary ranges and share options that fit a payroll of 2.8 million. So far every founder
    has interviewed in their own way, so design one process for engineers and one for salespeople, with questions and a
    scoring sheet for each round. Prepare the letter that we send to successful candidates and a standard employment
    agreement. Before the newcomers arrive, help us write down what we value and what that looks like in daily
    behaviour. Save everything in /company/people.
  : - team-composition-analysis chro-advisor
    - interview-system-designer
    - employment-contract-templates
    - culture-architect
  ? |
    /research/calls has transcripts of eighteen conversations with school secretaries about how they record absences.
    Read them and describe the main kinds of user, and the steps that each goes through on a typical morning, marking
    where it hurts. From that, write the requirements document for a feature that lets parents report a sick child by
    text message, including what is out of scope and how we will judge success. Then split it into stories small enough
    for a two-week sprint, each with acceptance criteria and an estimate. The developers have not heard the calls, so
    quote the evidence where it matters.
  : - ux-researcher-designer product-manager-toolkit
    - prd breakdown-feature-prd breakdown-epic-pm product-manager-toolkit
    - agile-product-owner breakdown-plan
  ? |
    Our warehouse has a REST service for stock levels, in /srv/stock, but it was never documented. Describe its
    endpoints in an OpenAPI file, working from the code. We would then like AI assistants to be able to look up an item
    and reserve it, so write an MCP server in Python that offers those as tools. As reserving stock costs real money, go
    over the finished server's code for weak authentication, unchecked input and missing rate limits. Before we hand it
    to other teams, connect to it with a real client, try each tool with good and bad arguments, and keep a record of
    what happened.
  : - openapi-spec-generation
    - python-mcp-server-generator mcp-server-builder
    - mcp-implementation-security-review
    - mcp-release-qa
  ? |
    A photography collective wants to sell 500 numbered digital prints on Ethereum. Write the token contract, with a
    limit of three for each wallet, a 5% royalty on resale and the picture details held on IPFS. Sale proceeds are split
    among four addresses, and that part worries us most, so examine it for ways that a buyer could take money out or
    mint more than allowed, and fix what you find. Add a Foundry suite that covers the normal sale, the sold-out case
    and random inputs, and report the gas used by a mint. Work in /contracts and do not deploy to any public network.
  : - nft-standards
    - solidity-security
    - web3-testing
  ? |
    I have to present at journal club on Thursday, and /papers holds six preprints on battery ageing as PDFs, full of
    equations. Get them into Markdown with the formulas intact. Then compare them: what each set out to show, how it was
    tested, what it found and where they disagree. Several have since appeared in journals, so look up the published
    details and give me a correct BibTeX file. I cycle for an hour each way, so please also make an MP3 of the
    comparison being read aloud, with the formulas left out. Put the notes, the references and the audio in /papers/out.
  : - marker convert-pdf-to-md
    - research-summarizer
    - citation-management
    - audiobook gtts openai-tts elevenlabs-tts
