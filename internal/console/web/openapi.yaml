openapi: 3.1.0
info:
  title: Tapir's console
  version: "1"
  description: >-
    Operates one Android phone. `tapir serve --json` prints the address and the token. Whoever has the token
    can approve a payment, so don't give it to a model. Later versions may add fields to any answer.
servers:
  - url: http://127.0.0.1:{port}
    variables:
      port: {default: "8274"}
security:
  - token: []

paths:
  /api/run/wait:
    post:
      operationId: runAndWait
      summary: Carry out a task, and answer when it has ended
      description: >-
        The status is 200 for any run that was taken, so read `outcome`. A question holds the run until it is
        answered or the run times out. Closing the connection stops the run.
      requestBody: {$ref: "#/components/requestBodies/Order"}
      responses:
        "200":
          description: Its result event
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        default: {$ref: "#/components/responses/Error"}
  /api/run:
    post:
      operationId: startRun
      summary: Start a task in the background
      requestBody: {$ref: "#/components/requestBodies/Order"}
      responses:
        "200":
          description: It has begun
          content:
            application/json:
              schema:
                type: object
                required: [seq]
                properties:
                  seq: {type: integer, description: The id of its task event in the stream}
        default: {$ref: "#/components/responses/Error"}
  /api/stop:
    post:
      operationId: stopRun
      summary: Stop the run, if there is one
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/state:
    get:
      operationId: getState
      summary: What the console is doing
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/events:
    get:
      operationId: streamEvents
      summary: Follow the runs and the state
      parameters:
        - {name: Last-Event-ID, in: header, description: Begin after this event, schema: {type: integer}}
      responses:
        "200":
          description: Server-sent events, each a JSON object whose `event` says what it is. Every `task` is followed by one `result`.
          content:
            text/event-stream:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/conversation:
    delete:
      operationId: clearConversation
      summary: Forget the events and the earlier instructions
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/questions/{id}:
    post:
      operationId: answerQuestion
      summary: Answer the state's question, once
      parameters:
        - {$ref: "#/components/parameters/ID"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Answer"}
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/look:
    post:
      operationId: look
      summary: Observe the phone, if no run has it
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/screens/{id}:
    get:
      operationId: getScreen
      summary: One of the last four screens, or the question's
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200": {$ref: "#/components/responses/Screen"}
        default: {$ref: "#/components/responses/Error"}
  /api/hand:
    post:
      operationId: takeOver
      summary: Take the phone, between runs or during a question
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: handBack
      summary: Give the phone back, and discard any lesson
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/hand/actions:
    post:
      operationId: actByHand
      summary: Make an action as the user, with no question
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Gesture"}
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/lesson:
    post:
      operationId: beginLesson
      summary: Take the phone, and record the actions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [instruction]
              properties:
                instruction: {type: string}
      responses:
        "200": {$ref: "#/components/responses/State"}
        default: {$ref: "#/components/responses/Error"}
  /api/lesson/save:
    post:
      operationId: saveLesson
      summary: Store the lesson as an SOP
      responses:
        "200": {$ref: "#/components/responses/SOP"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs:
    get:
      operationId: listRuns
      summary: The runs, the newest first
      parameters:
        - {name: limit, in: query, description: 0 gives all, schema: {type: integer, minimum: 0, default: 100}}
        - {name: q, in: query, description: Words that each run must have, schema: {type: string}}
      responses:
        "200":
          description: Each without its events and screens
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}:
    get:
      operationId: getRun
      summary: A run, with its events
      parameters:
        - {$ref: "#/components/parameters/Run"}
      responses:
        "200":
          description: The run
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeRun
      summary: Erase a run
      parameters:
        - {$ref: "#/components/parameters/Run"}
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/screens/{index}:
    get:
      operationId: getRunScreen
      summary: A screen that a run saw
      parameters:
        - {$ref: "#/components/parameters/Run"}
        - {name: index, in: path, required: true, description: One of the run's screens, schema: {type: integer}}
      responses:
        "200": {$ref: "#/components/responses/Screen"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/report:
    get:
      operationId: getRunReport
      summary: A run's redacted report
      parameters:
        - {$ref: "#/components/parameters/Run"}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}
  /api/sops:
    get:
      operationId: listSOPs
      summary: The current version of each SOP
      responses:
        "200": {$ref: "#/components/responses/SOPs"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: saveSOP
      summary: Store an SOP's file
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Edit"}
      responses:
        "200": {$ref: "#/components/responses/SOP"}
        default: {$ref: "#/components/responses/Error"}
  /api/sops/{name}:
    get:
      operationId: getSOP
      summary: An SOP's versions, the newest first
      parameters:
        - {$ref: "#/components/parameters/Name"}
      responses:
        "200": {$ref: "#/components/responses/SOPs"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeSOP
      summary: Erase every version of an SOP
      parameters:
        - {$ref: "#/components/parameters/Name"}
      responses:
        "200": {$ref: "#/components/responses/Erased"}
        default: {$ref: "#/components/responses/Error"}
  /api/batches:
    get:
      operationId: listBatches
      summary: The farm's batches
      responses:
        "200":
          description: Each without its summary and failures
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Batch"}}
        default: {$ref: "#/components/responses/Error"}
  /api/batches/{id}:
    get:
      operationId: getBatch
      summary: A batch, with its summary and first 200 failures
      parameters:
        - {$ref: "#/components/parameters/ID"}
      responses:
        "200":
          description: The batch
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Batch"}
        default: {$ref: "#/components/responses/Error"}
  /api/batches/{id}/report:
    get:
      operationId: getBatchReport
      summary: A batch's redacted report
      parameters:
        - {$ref: "#/components/parameters/ID"}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string}}
    Run: {name: id, in: path, required: true, description: "A run's id, or `last`", schema: {type: string}}
    Name: {name: name, in: path, required: true, schema: {type: string}}

  requestBodies:
    Order:
      required: true
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}

  responses:
    Error:
      description: >-
        400, 404, 413: the request is wrong, names nothing, or is too large. 401: no token, or a wrong one.
        403: a foreign Host or Origin, or the policy forbids it. 409: not now. 422: an SOP failed its check. 503: the phone can't be reached.
      content:
        application/json:
          schema:
            type: object
            required: [error, remedy]
            properties:
              error: {type: string}
              remedy: {type: string}
    State:
      description: The state
      content:
        application/json:
          schema: {$ref: "#/components/schemas/State"}
    Screen:
      description: The screen
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Screen"}
    SOP:
      description: The SOP as it was stored
      content:
        application/json:
          schema: {$ref: "#/components/schemas/SOP"}
    SOPs:
      description: The SOPs
      content:
        application/json:
          schema: {type: array, items: {$ref: "#/components/schemas/SOP"}}
    Erased:
      description: It is gone
      content:
        application/json:
          schema:
            type: object
            required: [erased]
            properties:
              erased: {type: integer}
    Report:
      description: An HTML page, as a download
      content:
        application/octet-stream:
          schema: {type: string, contentMediaType: text/html}

  schemas:
    Texts: {type: array, items: {type: string}}
    Values: {type: object, additionalProperties: {type: string}}
    Point: {type: array, items: {type: integer}, minItems: 2, maxItems: 2, description: "x and y, in the phone's pixels"}
    Box: {type: array, items: {type: integer}, minItems: 4, maxItems: 4, description: "Left, top, right and bottom, in the phone's pixels"}

    Order:
      type: object
      description: Exactly one of instruction, subgoals, sop and resume
      additionalProperties: false
      properties:
        instruction: {type: string, description: In plain words. It is read with the eight before it}
        subgoals: {$ref: "#/components/schemas/Texts", description: Lines of the step language}
        sop: {type: string, description: A stored SOP's name}
        version: {type: integer, description: That the SOP must still be at}
        resume: {type: string, description: "The id of a run to carry on, or `last`"}
        values: {$ref: "#/components/schemas/Values", description: "For the SOP's parameters, or the names in the subgoals"}
    Result:
      type: object
      required: [event, run, outcome, reason, answer, values, steps, actions, model_calls, input_tokens, output_tokens, sop, repaired, seconds]
      properties:
        event: {const: result}
        run: {type: string, description: Empty if it never began}
        outcome: {type: string, enum: [done, failed, unverified, declined, device_error, model_error, cancelled]}
        reason: {type: string, description: "Why it isn't done: the cause, and on further lines the remedy"}
        answer: {type: string}
        values: {$ref: "#/components/schemas/Values", description: All that its steps read or worked out}
        steps: {type: integer}
        actions: {type: integer}
        model_calls: {type: integer}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cost: {type: number}
        sop: {type: string, description: The one replayed or learned}
        repaired: {$ref: "#/components/schemas/Texts", description: Its steps that a planner repaired}
        seconds: {type: number}

    State:
      type: object
      required: [device, trouble, running, hand, screen, since, target, question, lesson]
      properties:
        device: {type: string}
        trouble: {type: string, description: Why the phone can't be seen}
        running: {type: boolean}
        hand: {type: boolean, description: The user has taken over}
        screen: {type: integer, description: "The id of the latest, or 0"}
        since: {type: integer, description: Events up to this id have been cleared}
        target: {anyOf: [{$ref: "#/components/schemas/Target"}, {type: "null"}]}
        question: {anyOf: [{$ref: "#/components/schemas/Question"}, {type: "null"}]}
        lesson: {anyOf: [{$ref: "#/components/schemas/Lesson"}, {type: "null"}]}
    Target:
      type: object
      description: Where the next action will land
      required: [at]
      properties:
        at: {$ref: "#/components/schemas/Point"}
        to: {$ref: "#/components/schemas/Point"}
        bounds: {$ref: "#/components/schemas/Box"}
    Question:
      type: object
      description: The gate's has confirm, choices, screen and bounds. The planner's has ask and app
      required: [id]
      properties:
        id: {type: string}
        confirm: {$ref: "#/components/schemas/Confirmation"}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
        screen: {type: integer}
        bounds: {$ref: "#/components/schemas/Box"}
        by_hand: {type: string, description: "Such an action that the user has made meanwhile, so that yes is no longer a choice"}
        ask: {type: string}
        app: {type: string}
    Confirmation:
      type: object
      required: [kinds, app, action]
      properties:
        kinds: {$ref: "#/components/schemas/Texts", description: "Why it is sensitive, such as pay"}
        app: {type: string, description: Its package; empty for a link}
        app_label: {type: string}
        action: {type: string}
        amount: {type: string}
        recipient: {type: string}
        text: {type: string}
        warning: {type: string}
        held_by: {$ref: "#/components/schemas/Texts", description: "The rules that hold it, and `reviewer` if that does"}
    Choice: {type: string, enum: ["no", "yes", myself, times, always, correct]}
    Answer:
      type: object
      description: One of the question's choices, or a text for the planner
      additionalProperties: false
      properties:
        choice: {$ref: "#/components/schemas/Choice"}
        "n": {type: integer, minimum: 1, maximum: 999, description: "With `times`"}
        text: {type: string, description: "For the planner's question; or with `correct`, what to do instead"}
    Lesson:
      type: object
      required: [instruction, steps, warnings]
      properties:
        instruction: {type: string}
        steps: {type: [array, "null"], items: {type: string}}
        warnings: {$ref: "#/components/schemas/Texts"}
    Gesture:
      type: object
      additionalProperties: false
      required: [screen, verb]
      properties:
        screen: {type: integer, description: The id of the screen that it was aimed on}
        verb: {type: string, enum: [tap, double_tap, long_press, swipe, drag, type, key, open]}
        at: {$ref: "#/components/schemas/Point"}
        to: {$ref: "#/components/schemas/Point"}
        text: {type: string}
        milliseconds: {type: integer}

    Screen:
      type: object
      required: [app, width, height, elements]
      properties:
        app: {type: string}
        width: {type: integer}
        height: {type: integer}
        image: {type: string, contentEncoding: base64, contentMediaType: image/jpeg}
        notes: {$ref: "#/components/schemas/Texts"}
        elements: {type: array, items: {$ref: "#/components/schemas/Element"}}
    Element:
      type: object
      required: [role, label, bounds, at]
      properties:
        role: {type: string}
        label: {type: string}
        parts: {$ref: "#/components/schemas/Texts"}
        value: {type: string}
        bounds: {$ref: "#/components/schemas/Box"}
        at: {$ref: "#/components/schemas/Point"}
        control: {type: boolean}
        checked: {type: boolean}
        focused: {type: boolean}
        password: {type: boolean}

    Run:
      type: object
      required: [run, instruction, device, started, outcome]
      properties:
        run: {type: string}
        instruction: {type: string}
        device: {type: string}
        planner: {type: string}
        actor: {type: string}
        started: {type: string, format: date-time}
        outcome: {type: string, description: "Empty while it runs, and if its process was killed"}
        reason: {type: string}
        answer: {type: string}
        steps: {type: integer}
        model_calls: {type: integer}
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cost: {type: number}
        sop: {type: string}
        repaired: {type: [array, "null"], items: {type: string}}
        seconds: {type: number}
        fault: {type: string, description: Why a batch took it for no success}
        events: {type: array, items: {type: object}, description: "As `tapir run --json` prints them"}
        screens: {type: array, items: {type: integer}, description: The indexes of the events that brought a new screen}

    Edit:
      type: object
      additionalProperties: false
      required: [yaml]
      properties:
        yaml: {type: string}
        name: {type: string, description: "To replace an SOP, the one that was edited. Another name in the file renames it"}
        version: {type: integer, description: And the version that was edited}
        check: {type: boolean, description: "Refuse, with 422, a new step in free wording, or one that runs an SOP wrongly"}
    SOP:
      type: object
      description: The fields of its file, and its record. The list of all SOPs leaves out yaml and names
      required: [format, name, instruction, steps, status, origin, version, saved, note, successes, failures]
      properties:
        format: {type: integer}
        name: {type: string}
        instruction: {type: string}
        also: {$ref: "#/components/schemas/Texts"}
        parameters: {type: object, additionalProperties: {type: object}}
        tags: {$ref: "#/components/schemas/Texts"}
        data: {type: string, description: The file of data rows of a test}
        guide_only: {type: string}
        steps: {type: array, items: {type: [string, object]}, description: "Each is its line, or has that in `do`"}
        end: {type: object}
        status: {type: string, enum: [ready, unverified, guide, retired]}
        origin: {type: string}
        version: {type: integer}
        saved: {type: string, format: date-time}
        note: {type: string}
        successes: {type: integer}
        failures: {type: integer}
        yaml: {type: string}
        names: {$ref: "#/components/schemas/Texts", description: Of the parameters that a run needs}

    Batch:
      type: object
      required: [batch, setup, tasks, ended, started]
      properties:
        batch: {type: string}
        setup: {$ref: "#/components/schemas/Values"}
        tasks: {type: integer}
        ended: {type: integer}
        started: {type: string, format: date-time}
        running: {type: boolean, description: Some process is working on it}
        summary: {type: object, description: Its scores and totals}
        failures: {type: array, items: {type: object}, description: The results of the tasks that failed}
