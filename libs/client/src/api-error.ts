/** The server refused a request. The message is the server's. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The server's name for the refusal, such as `UploadCommittedException`. Unlike the message, it stays as it is. */
    readonly type?: string,
  ) {
    super(message);
  }

  /** Reads Lakegate's own error model, or OAuth's. A proxy's answer is in neither. */
  static of(status: number, body: string, server = 'The server'): ApiError {
    const { error, error_description } = errorIn(body);
    return new ApiError(status, error_description ?? error?.message ?? `${server} answered ${status}.`, error?.type);
  }
}

function errorIn(body: string): { error?: { message?: string; type?: string }; error_description?: string } {
  try {
    return { ...(JSON.parse(body) as object) };
  } catch {
    return {};
  }
}
