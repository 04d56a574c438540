// Written by `npm run reference` from the gateway's OpenAPI document.
export interface paths {
    "/health/live": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["HealthController_live"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/health/ready": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["HealthController_ready"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["MetricsController_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/accessmanager/api/v2.0/accessmanager/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Commit a folder of the organization’s loading zone; Location names the ingestion */
        post: operations["AccessManagerController_commit"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/settings": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The space’s settings in force */
        get: operations["SettingsController_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Change some of the space’s settings */
        patch: operations["SettingsController_change"];
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/tables/{name}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A table’s snapshots, latest first */
        get: operations["HistoryController_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/tables/{name}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Make an earlier snapshot current again */
        post: operations["HistoryController_rollback"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/undo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take an ingestion’s rows back from all of its tables */
        post: operations["HistoryController_undo"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/ingestions/{id}/withheld": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An ingestion’s filtered files, clear originals and clear bad rows */
        get: operations["WithheldController_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/ingestions/{id}/withheld/file": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One of those files */
        get: operations["WithheldController_download"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/uploads/{id}/files": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What has arrived of an upload’s files */
        get: operations["UploadsController_files"];
        /** Add a file, or a range of it, to an upload, whose id is any fresh UUID */
        put: operations["UploadsController_put"];
        post?: never;
        /** Take a file out of an upload */
        delete: operations["UploadsController_remove"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/uploads/{id}/bundle": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Add the small files of a tar to an upload */
        put: operations["UploadsController_putBundle"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/uploads/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Give up an upload that is not committed */
        delete: operations["UploadsController_discard"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/uploads/{id}/copy": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add the files of another upload of yours, such as a rejected one, without sending them again */
        post: operations["UploadsController_copy"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/uploads/{id}/commit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Commit an upload; its id becomes the ingestion’s. Sending this again changes nothing */
        post: operations["UploadsController_commit"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/ingestions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The latest ingestions */
        get: operations["IngestionsController_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/ingestions/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An ingestion’s state and result */
        get: operations["IngestionsController_get"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/ingestions/{id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An ingestion’s tables, types and findings */
        get: operations["IngestionsController_report"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The space’s rows of ingestion_audit */
        get: operations["IngestionsController_auditRows"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Whether the space is paused, and how its ingestions fare */
        get: operations["OperationsController_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/commands": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The latest commands, with who gave them */
        get: operations["OperationsController_commands"];
        put?: never;
        /** Retry, replay or cancel an ingestion; pause or resume the space. While it is pending, send it again with its id */
        post: operations["OperationsController_command"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The latest events that could not be handled */
        get: operations["OperationsController_letters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Find datasets by their name, metadata and file names */
        get: operations["SearchController_searchText"];
        put?: never;
        /** Find datasets by text and by filters on their fields */
        post: operations["SearchController_search"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/document": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A dataset’s whole document */
        get: operations["SearchController_document"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/tables": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The space’s tables */
        get: operations["DescriptionsController_list"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/tables/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A table’s columns, descriptions and profile */
        get: operations["DescriptionsController_describe"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        /** Change a table’s descriptions, owner or tags */
        patch: operations["DescriptionsController_change"];
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/tables/{name}/lineage": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The files that a table was loaded from */
        get: operations["DescriptionsController_lineage"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipelines": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The space’s pipelines, each with its tasks and its last run */
        get: operations["PipelinesController_pipelines"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipelines/{pipeline}/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Start a run */
        post: operations["PipelinesController_start"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipeline-runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The latest runs */
        get: operations["PipelinesController_runs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipeline-runs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A run, with its tasks’ states */
        get: operations["PipelinesController_run"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipeline-runs/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Stop a run’s tasks */
        post: operations["PipelinesController_cancel"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/pipeline-runs/{id}/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A page of the output of a run’s tasks */
        get: operations["PipelinesController_log"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/query": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Run one read-only SQL query over the space’s tables */
        post: operations["ForwardController_query"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/spaces/{organization}/{space}/query/rows": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** The first rows of such a query, with their columns’ types, for showing */
        post: operations["ForwardController_rows"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sign-in": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** How people sign in */
        get: operations["ConsoleController_signIn"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Who the token speaks for, and their spaces */
        get: operations["ConsoleController_me"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: never;
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    HealthController_live: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    HealthController_ready: {
        parameters: {
            query?: {
                ignore?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    MetricsController_get: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    AccessManagerController_commit: {
        parameters: {
            query: {
                organization: string;
                space: string;
                rootDir: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    SettingsController_get: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @description Generate meta.json for a dataset that has none */
                        metadataGenerate: boolean;
                        /** @description Turn files into tables */
                        tables: boolean;
                        /**
                         * @description PUBLIC opens reading to spc_all_public
                         * @enum {string}
                         */
                        confidentiality: "PUBLIC" | "INTERNAL" | "PRIVATE";
                        /** @description The JSON Schema that meta.json must follow */
                        metadataSchema: {
                            [key: string]: unknown;
                        } | null;
                    };
                };
            };
        };
    };
    SettingsController_change: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** @description Generate meta.json for a dataset that has none */
                    metadataGenerate?: boolean;
                    /** @description Turn files into tables */
                    tables?: boolean;
                    /**
                     * @description PUBLIC opens reading to spc_all_public
                     * @enum {string}
                     */
                    confidentiality?: "PUBLIC" | "INTERNAL" | "PRIVATE";
                    /** @description The JSON Schema that meta.json must follow */
                    metadataSchema?: {
                        [key: string]: unknown;
                    } | null;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @description Generate meta.json for a dataset that has none */
                        metadataGenerate: boolean;
                        /** @description Turn files into tables */
                        tables: boolean;
                        /**
                         * @description PUBLIC opens reading to spc_all_public
                         * @enum {string}
                         */
                        confidentiality: "PUBLIC" | "INTERNAL" | "PRIVATE";
                        /** @description The JSON Schema that meta.json must follow */
                        metadataSchema: {
                            [key: string]: unknown;
                        } | null;
                    };
                };
            };
        };
    };
    HistoryController_history: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description SCHEMA.TABLE */
                name: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @description Its id; as text, since it may exceed 2^53 */
                        snapshot: string;
                        /** Format: date-time */
                        at: string;
                        /** @description The load mode; for another engine’s change, Iceberg’s operation */
                        operation: string;
                        ingestion?: string;
                        rows?: number;
                        /** @enum {string} */
                        state: "current" | "earlier" | "rolled back";
                    }[];
                };
            };
        };
    };
    HistoryController_rollback: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description SCHEMA.TABLE */
                name: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** @description A snapshot’s id, or an ISO time */
                    to: string;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        ingestion?: string;
                        tables: {
                            name: string;
                            /** @description Null if it was dropped */
                            snapshot: string | null;
                        }[];
                    };
                };
            };
        };
    };
    HistoryController_undo: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * Format: uuid
                     * @description By default, the latest
                     */
                    ingestion?: string;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        ingestion?: string;
                        tables: {
                            name: string;
                            /** @description Null if it was dropped */
                            snapshot: string | null;
                        }[];
                    };
                };
            };
        };
    };
    WithheldController_list: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        path: string;
                        size: number;
                        /**
                         * @description Kept for a stated time, or for good
                         * @enum {string}
                         */
                        area: "filtered" | "restricted";
                    }[];
                };
            };
        };
    };
    WithheldController_download: {
        parameters: {
            query: {
                /** @description Kept for a stated time, or for good */
                area: "filtered" | "restricted";
                path: string;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    UploadsController_files: {
        parameters: {
            query?: {
                /** @description Only this file */
                path?: string;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        path: string;
                        /** @description Bytes that are stored, which is the offset to go on from */
                        received: number;
                        /**
                         * @description While `receiving`, wait and ask again
                         * @enum {string}
                         */
                        state: "complete" | "unfinished" | "receiving";
                    }[];
                };
            };
        };
    };
    UploadsController_put: {
        parameters: {
            query: {
                path: string;
            };
            header?: {
                /** @description bytes FIRST-LAST/SIZE, to go on with a file */
                "Content-Range"?: string;
            };
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    UploadsController_remove: {
        parameters: {
            query: {
                path: string;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    UploadsController_putBundle: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/x-tar": string;
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    UploadsController_discard: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    UploadsController_copy: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** Format: uuid */
                    from: string;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        path: string;
                        /** @description Bytes that are stored, which is the offset to go on from */
                        received: number;
                        /**
                         * @description While `receiving`, wait and ask again
                         * @enum {string}
                         */
                        state: "complete" | "unfinished" | "receiving";
                    }[];
                };
            };
        };
    };
    UploadsController_commit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /** @description SCHEMA.TABLE, in place of the name that the folder gives */
                    table?: string;
                    /**
                     * @description compact takes a table and no files
                     * @enum {string}
                     */
                    mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2" | "compact";
                    /** @description Such as port, or month(day) */
                    partitionBy?: string[];
                    /** @enum {string} */
                    mergeMode?: "merge-on-read" | "copy-on-write";
                    key?: string[];
                    /** @description Declared types, by column */
                    types?: {
                        [key: string]: string;
                    };
                    /** @description Reading options as a README spells them, such as {"Date order": "day first"}. The table remembers them */
                    reading?: {
                        [key: string]: string;
                    };
                    /** @enum {string} */
                    onError?: "reject" | "quarantine";
                    /** @description How VCF files are read. The table remembers it */
                    vcf?: {
                        /** @description A row for each ALT allele */
                        splitMultiAllelics?: boolean;
                        /** @description False for one map of INFO texts, in place of typed columns */
                        flattenInfoFields?: boolean;
                        /** @enum {string} */
                        vcfColumns?: "glow" | "helper" | "derived";
                    };
                    /** @description Other names for the columns of a new scd1 or scd2 table */
                    modeColumns?: {
                        [key: string]: string;
                    };
                    /** @description Refuse unless the table is at this snapshot; empty for none */
                    ifSnapshot?: string;
                    /** @description Any mark for the folder that these are all the files of. It lets a later commit notice files that a job has rewritten */
                    folder?: string;
                    /** @description Set by pipelines alone */
                    derivedBy?: {
                        pipeline: string;
                        task: string;
                        /** Format: uuid */
                        run: string;
                        /** @description The space’s tables that the task read */
                        tables: string[];
                        /** @description What it read elsewhere */
                        datasets: string[];
                    };
                    /** @description Stop after validation and change nothing */
                    dryRun?: boolean;
                    /** @description Rebuild the table from its archived originals */
                    reprocess?: boolean;
                    /** @description The folder in main storage */
                    dataset: string;
                };
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        organization: string;
                        space: string;
                        rootDir: string;
                        userName: string;
                        /** @enum {string} */
                        status: "running" | "succeeded" | "rejected" | "failed";
                        attempt: number;
                        options: {
                            /** @description SCHEMA.TABLE, in place of the name that the folder gives */
                            table?: string;
                            /**
                             * @description compact takes a table and no files
                             * @enum {string}
                             */
                            mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2" | "compact";
                            /** @description Such as port, or month(day) */
                            partitionBy?: string[];
                            /** @enum {string} */
                            mergeMode?: "merge-on-read" | "copy-on-write";
                            key?: string[];
                            /** @description Declared types, by column */
                            types?: {
                                [key: string]: string;
                            };
                            /** @description Reading options as a README spells them, such as {"Date order": "day first"}. The table remembers them */
                            reading?: {
                                [key: string]: string;
                            };
                            /** @enum {string} */
                            onError?: "reject" | "quarantine";
                            /** @description How VCF files are read. The table remembers it */
                            vcf?: {
                                /** @description A row for each ALT allele */
                                splitMultiAllelics?: boolean;
                                /** @description False for one map of INFO texts, in place of typed columns */
                                flattenInfoFields?: boolean;
                                /** @enum {string} */
                                vcfColumns?: "glow" | "helper" | "derived";
                            };
                            /** @description Other names for the columns of a new scd1 or scd2 table */
                            modeColumns?: {
                                [key: string]: string;
                            };
                            /** @description Refuse unless the table is at this snapshot; empty for none */
                            ifSnapshot?: string;
                            /** @description Any mark for the folder that these are all the files of. It lets a later commit notice files that a job has rewritten */
                            folder?: string;
                            /** @description Set by pipelines alone */
                            derivedBy?: {
                                pipeline: string;
                                task: string;
                                /** Format: uuid */
                                run: string;
                                /** @description The space’s tables that the task read */
                                tables: string[];
                                /** @description What it read elsewhere */
                                datasets: string[];
                            };
                            /** @description Stop after validation and change nothing */
                            dryRun?: boolean;
                            /** @description Rebuild the table from its archived originals */
                            reprocess?: boolean;
                        };
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        endedAt?: string;
                        stages: {
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /** @enum {string} */
                            outcome: "passed" | "finished" | "rejected" | "failed";
                            /** Format: date-time */
                            at: string;
                        }[];
                        /** @description While it is running */
                        progress?: {
                            /** @enum {string} */
                            state: "working" | "paused" | "stuck";
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /**
                             * Format: date-time
                             * @description The last sign of progress
                             */
                            since: string;
                            /** @description The error that the stage keeps retrying */
                            cause?: string;
                        };
                        /**
                         * Format: uuid
                         * @description The latest ingestion that committed its files again
                         */
                        replayedAs?: string;
                        tables: {
                            name: string;
                            /** @description Rows that the table holds now */
                            rows: number;
                            inserted: number;
                            updated: number;
                            deleted: number;
                            quarantined: number;
                            metadataLocation: string;
                        }[];
                        notices: {
                            message: string;
                        }[];
                        errors: {
                            code: string;
                            message: string;
                            file?: string;
                            line?: number;
                            column?: string;
                            value?: string;
                        }[];
                    };
                };
            };
        };
    };
    IngestionsController_list: {
        parameters: {
            query?: {
                limit?: number;
                status?: "running" | "succeeded" | "rejected" | "failed" | "stuck";
                dataset?: string;
                /** @description With false, they are left out */
                dryRuns?: "true" | "false";
                /** @description The last ingestion of the page before */
                before?: string;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        organization: string;
                        space: string;
                        rootDir: string;
                        userName: string;
                        /** @enum {string} */
                        status: "running" | "succeeded" | "rejected" | "failed";
                        attempt: number;
                        options: {
                            /** @description SCHEMA.TABLE, in place of the name that the folder gives */
                            table?: string;
                            /**
                             * @description compact takes a table and no files
                             * @enum {string}
                             */
                            mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2" | "compact";
                            /** @description Such as port, or month(day) */
                            partitionBy?: string[];
                            /** @enum {string} */
                            mergeMode?: "merge-on-read" | "copy-on-write";
                            key?: string[];
                            /** @description Declared types, by column */
                            types?: {
                                [key: string]: string;
                            };
                            /** @description Reading options as a README spells them, such as {"Date order": "day first"}. The table remembers them */
                            reading?: {
                                [key: string]: string;
                            };
                            /** @enum {string} */
                            onError?: "reject" | "quarantine";
                            /** @description How VCF files are read. The table remembers it */
                            vcf?: {
                                /** @description A row for each ALT allele */
                                splitMultiAllelics?: boolean;
                                /** @description False for one map of INFO texts, in place of typed columns */
                                flattenInfoFields?: boolean;
                                /** @enum {string} */
                                vcfColumns?: "glow" | "helper" | "derived";
                            };
                            /** @description Other names for the columns of a new scd1 or scd2 table */
                            modeColumns?: {
                                [key: string]: string;
                            };
                            /** @description Refuse unless the table is at this snapshot; empty for none */
                            ifSnapshot?: string;
                            /** @description Any mark for the folder that these are all the files of. It lets a later commit notice files that a job has rewritten */
                            folder?: string;
                            /** @description Set by pipelines alone */
                            derivedBy?: {
                                pipeline: string;
                                task: string;
                                /** Format: uuid */
                                run: string;
                                /** @description The space’s tables that the task read */
                                tables: string[];
                                /** @description What it read elsewhere */
                                datasets: string[];
                            };
                            /** @description Stop after validation and change nothing */
                            dryRun?: boolean;
                            /** @description Rebuild the table from its archived originals */
                            reprocess?: boolean;
                        };
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        endedAt?: string;
                        stages: {
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /** @enum {string} */
                            outcome: "passed" | "finished" | "rejected" | "failed";
                            /** Format: date-time */
                            at: string;
                        }[];
                        /** @description While it is running */
                        progress?: {
                            /** @enum {string} */
                            state: "working" | "paused" | "stuck";
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /**
                             * Format: date-time
                             * @description The last sign of progress
                             */
                            since: string;
                            /** @description The error that the stage keeps retrying */
                            cause?: string;
                        };
                        /**
                         * Format: uuid
                         * @description The latest ingestion that committed its files again
                         */
                        replayedAs?: string;
                        tables: {
                            name: string;
                            /** @description Rows that the table holds now */
                            rows: number;
                            inserted: number;
                            updated: number;
                            deleted: number;
                            quarantined: number;
                            metadataLocation: string;
                        }[];
                        notices: {
                            message: string;
                        }[];
                        errors: {
                            code: string;
                            message: string;
                            file?: string;
                            line?: number;
                            column?: string;
                            value?: string;
                        }[];
                    }[];
                };
            };
        };
    };
    IngestionsController_get: {
        parameters: {
            query?: {
                /** @description Seconds to wait for its end */
                wait?: number;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        organization: string;
                        space: string;
                        rootDir: string;
                        userName: string;
                        /** @enum {string} */
                        status: "running" | "succeeded" | "rejected" | "failed";
                        attempt: number;
                        options: {
                            /** @description SCHEMA.TABLE, in place of the name that the folder gives */
                            table?: string;
                            /**
                             * @description compact takes a table and no files
                             * @enum {string}
                             */
                            mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2" | "compact";
                            /** @description Such as port, or month(day) */
                            partitionBy?: string[];
                            /** @enum {string} */
                            mergeMode?: "merge-on-read" | "copy-on-write";
                            key?: string[];
                            /** @description Declared types, by column */
                            types?: {
                                [key: string]: string;
                            };
                            /** @description Reading options as a README spells them, such as {"Date order": "day first"}. The table remembers them */
                            reading?: {
                                [key: string]: string;
                            };
                            /** @enum {string} */
                            onError?: "reject" | "quarantine";
                            /** @description How VCF files are read. The table remembers it */
                            vcf?: {
                                /** @description A row for each ALT allele */
                                splitMultiAllelics?: boolean;
                                /** @description False for one map of INFO texts, in place of typed columns */
                                flattenInfoFields?: boolean;
                                /** @enum {string} */
                                vcfColumns?: "glow" | "helper" | "derived";
                            };
                            /** @description Other names for the columns of a new scd1 or scd2 table */
                            modeColumns?: {
                                [key: string]: string;
                            };
                            /** @description Refuse unless the table is at this snapshot; empty for none */
                            ifSnapshot?: string;
                            /** @description Any mark for the folder that these are all the files of. It lets a later commit notice files that a job has rewritten */
                            folder?: string;
                            /** @description Set by pipelines alone */
                            derivedBy?: {
                                pipeline: string;
                                task: string;
                                /** Format: uuid */
                                run: string;
                                /** @description The space’s tables that the task read */
                                tables: string[];
                                /** @description What it read elsewhere */
                                datasets: string[];
                            };
                            /** @description Stop after validation and change nothing */
                            dryRun?: boolean;
                            /** @description Rebuild the table from its archived originals */
                            reprocess?: boolean;
                        };
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        endedAt?: string;
                        stages: {
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /** @enum {string} */
                            outcome: "passed" | "finished" | "rejected" | "failed";
                            /** Format: date-time */
                            at: string;
                        }[];
                        /** @description While it is running */
                        progress?: {
                            /** @enum {string} */
                            state: "working" | "paused" | "stuck";
                            /** @enum {string} */
                            stage: "admission" | "metadata" | "validation" | "move" | "index" | "conversion";
                            /**
                             * Format: date-time
                             * @description The last sign of progress
                             */
                            since: string;
                            /** @description The error that the stage keeps retrying */
                            cause?: string;
                        };
                        /**
                         * Format: uuid
                         * @description The latest ingestion that committed its files again
                         */
                        replayedAs?: string;
                        tables: {
                            name: string;
                            /** @description Rows that the table holds now */
                            rows: number;
                            inserted: number;
                            updated: number;
                            deleted: number;
                            quarantined: number;
                            metadataLocation: string;
                        }[];
                        notices: {
                            message: string;
                        }[];
                        errors: {
                            code: string;
                            message: string;
                            file?: string;
                            line?: number;
                            column?: string;
                            value?: string;
                        }[];
                    };
                };
            };
        };
    };
    IngestionsController_report: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        tables: {
                            name: string;
                            /** @enum {string} */
                            mode: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2";
                            key: string[];
                            /** @description The reading options in force, as a commit spells them: its own, a README’s and the remembered ones */
                            reading?: {
                                [key: string]: string;
                            };
                            columns: {
                                name: string;
                                type: string;
                                description?: string;
                                /** @description In a dry run */
                                firstValues?: (string | null)[];
                            }[];
                            files: {
                                name: string;
                                /** @description Good rows */
                                rows: number;
                                skipped: boolean;
                            }[];
                            badRows: number;
                            counts: {
                                column?: string;
                                rule: string;
                                count: number;
                            }[];
                            /** @description The first findings of each rule; `code` is the rule */
                            examples: {
                                code: string;
                                message: string;
                                file?: string;
                                line?: number;
                                column?: string;
                                value?: string;
                            }[];
                            /** @description The rows of the first examples, with long values cut. None for a table with masked columns */
                            exampleRows: {
                                file: string;
                                line: number;
                                cells: {
                                    column: string;
                                    value: string | null;
                                }[];
                                /** @description The text of a row that could not be split into cells */
                                raw?: string;
                            }[];
                        }[];
                        notices: {
                            message: string;
                        }[];
                        /** @description Why the tables cannot be loaded; empty if they can */
                        errors: {
                            code: string;
                            message: string;
                            file?: string;
                            line?: number;
                            column?: string;
                            value?: string;
                        }[];
                    };
                };
            };
        };
    };
    IngestionsController_auditRows: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        file_path: string;
                        table_name: string | null;
                        rows_appended: number;
                        /** @enum {string} */
                        status: "success" | "failed";
                        /** Format: date-time */
                        processed_at: string;
                        error_message: string | null;
                        /** Format: uuid */
                        ingestion_id: string;
                    }[];
                };
            };
        };
    };
    OperationsController_status: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        isPaused: boolean;
                        running: number;
                        /** @description Among those running */
                        stuck: number;
                        lastDay: {
                            succeeded: number;
                            rejected: number;
                            failed: number;
                            deadLetters: number;
                        };
                    };
                };
            };
        };
    };
    OperationsController_commands: {
        parameters: {
            query?: {
                limit?: number;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        organization: string;
                        space: string;
                        /** @enum {number} */
                        version: 1;
                        /** Format: uuid */
                        id: string;
                        /** @enum {string} */
                        command: "retry" | "replay" | "cancel" | "pause" | "resume";
                        /** Format: uuid */
                        ingestion?: string;
                        /** @description The ingestion’s attempt that the command acts on */
                        attempt?: number;
                        force?: boolean;
                        userName?: string;
                        /**
                         * @description Only the API proves the user’s name
                         * @enum {string}
                         */
                        via: "api" | "topic";
                        /**
                         * @description Never pending on the topic
                         * @enum {string}
                         */
                        outcome: "pending" | "accepted" | "refused";
                        message: string;
                        /**
                         * Format: uuid
                         * @description The ingestion to follow after a retry or a replay
                         */
                        started?: string;
                        /** Format: date-time */
                        at: string;
                    }[];
                };
            };
        };
    };
    OperationsController_command: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * Format: uuid
                     * @description Any fresh UUID. A command that repeats one does nothing
                     */
                    id?: string;
                    /** @enum {string} */
                    command: "retry" | "replay" | "cancel" | "pause" | "resume";
                    /**
                     * Format: uuid
                     * @description For retry, replay and cancel
                     */
                    ingestion?: string;
                    /** @description For retry: even after a later commit of the dataset */
                    force?: boolean;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        organization: string;
                        space: string;
                        /** @enum {number} */
                        version: 1;
                        /** Format: uuid */
                        id: string;
                        /** @enum {string} */
                        command: "retry" | "replay" | "cancel" | "pause" | "resume";
                        /** Format: uuid */
                        ingestion?: string;
                        /** @description The ingestion’s attempt that the command acts on */
                        attempt?: number;
                        force?: boolean;
                        userName?: string;
                        /**
                         * @description Only the API proves the user’s name
                         * @enum {string}
                         */
                        via: "api" | "topic";
                        /**
                         * @description Never pending on the topic
                         * @enum {string}
                         */
                        outcome: "pending" | "accepted" | "refused";
                        message: string;
                        /**
                         * Format: uuid
                         * @description The ingestion to follow after a retry or a replay
                         */
                        started?: string;
                        /** Format: date-time */
                        at: string;
                    };
                };
            };
        };
    };
    OperationsController_letters: {
        parameters: {
            query?: {
                limit?: number;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @enum {number} */
                        version: 1;
                        service: string;
                        topic: string;
                        /** @description The service’s log has the stack under it */
                        messageId: string;
                        /** @description Absent if the event could not be read */
                        subject?: {
                            organization: string;
                            space: string;
                            /** Format: uuid */
                            ingestion?: string;
                        };
                        cause: string;
                        /** @description The event, up to its first 100000 bytes */
                        original: string;
                        /** Format: date-time */
                        at: string;
                    }[];
                };
            };
        };
    };
    SearchController_searchText: {
        parameters: {
            query?: {
                /** @description Words, or their beginnings, that must all occur */
                text?: string;
                /** @description Last committed on or after this ISO 8601 day or time */
                since?: string;
                /** @description Last committed on or before this ISO 8601 day or time */
                until?: string;
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        total: number;
                        hits: {
                            uuid: string;
                            organization: string;
                            space: string;
                            rootdir: string;
                            metadata: {
                                [key: string]: unknown;
                            };
                            massdata: {
                                name: string;
                                location: string;
                                dateCreated: string;
                                size: number;
                            }[];
                            index: string;
                            /** Format: date-time */
                            indexedAt: string;
                            fileCount: number;
                            totalBytes: number;
                            /** @description Whether the whole document holds more than this hit */
                            isShortened: boolean;
                        }[];
                    };
                };
            };
        };
    };
    SearchController_search: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * @description Words, or their beginnings, that must all occur
                     * @default
                     */
                    text?: string;
                    /** @description Last committed on or after this ISO 8601 day or time */
                    since?: string;
                    /** @description Last committed on or before this ISO 8601 day or time */
                    until?: string;
                    /** @default 50 */
                    limit?: number;
                    /** @default 0 */
                    offset?: number;
                    /** @default [] */
                    filter?: {
                        /** @description A dotted path, such as metadata.project.name, or _all_fields */
                        property: string;
                        /** @enum {string} */
                        operator: "EQ" | "NOT" | "LIKE" | "GT" | "GTE" | "LT" | "LTE" | "BETWEEN";
                        value?: string | number | boolean;
                        lowerBound?: string | number | boolean;
                        upperBound?: string | number | boolean;
                        /**
                         * @description By default, what the value looks like
                         * @enum {string}
                         */
                        dataType?: "STRING" | "DATE" | "BOOLEAN" | "NUMBER" | "ALLFIELDS";
                    }[];
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        total: number;
                        hits: {
                            uuid: string;
                            organization: string;
                            space: string;
                            rootdir: string;
                            metadata: {
                                [key: string]: unknown;
                            };
                            massdata: {
                                name: string;
                                location: string;
                                dateCreated: string;
                                size: number;
                            }[];
                            index: string;
                            /** Format: date-time */
                            indexedAt: string;
                            fileCount: number;
                            totalBytes: number;
                            /** @description Whether the whole document holds more than this hit */
                            isShortened: boolean;
                        }[];
                    };
                };
            };
        };
    };
    SearchController_document: {
        parameters: {
            query: {
                dataset: string;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        uuid: string;
                        organization: string;
                        space: string;
                        rootdir: string;
                        metadata: {
                            [key: string]: unknown;
                        };
                        massdata: {
                            name: string;
                            location: string;
                            dateCreated: string;
                            size: number;
                        }[];
                    };
                };
            };
        };
    };
    DescriptionsController_list: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
                /** @description Words that must all occur in a table’s or its columns’ names and descriptions */
                text?: string;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        total: number;
                        tables: {
                            name: string;
                            description: string | null;
                            owner: string | null;
                            tags: string[];
                            /** @description Null if Lakegate cannot read the table */
                            rows: number | null;
                            /** @description Null for a table that has never had rows */
                            snapshotId: string | null;
                            /** Format: date-time */
                            updatedAt: string;
                            matchingColumns: string[];
                        }[];
                    };
                };
            };
        };
    };
    DescriptionsController_describe: {
        parameters: {
            query?: {
                /** @description Seconds to wait for a current profile, started at once */
                wait?: number;
            };
            header?: never;
            path: {
                /** @description SCHEMA.TABLE */
                name: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        name: string;
                        description: string | null;
                        owner: string | null;
                        tags: string[];
                        /** @description Null if Lakegate cannot read the table */
                        rows: number | null;
                        /** @description Null for a table that has never had rows */
                        snapshotId: string | null;
                        /** Format: date-time */
                        updatedAt: string;
                        /** @description A struct’s members follow it, as STRUCT.MEMBER */
                        columns: {
                            id: number;
                            name: string;
                            type: string;
                            description: string | null;
                        }[];
                        key: string[];
                        /**
                         * @description The load mode that it remembers, for commits that name none
                         * @enum {string}
                         */
                        mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2";
                        geo: {
                            format: string;
                            crs: string | null;
                            bounds: string | null;
                        } | null;
                        /** @description The latest one, which may be of an earlier snapshot */
                        profile: {
                            /** @description Null for a table that has never had rows */
                            snapshotId: string | null;
                            /** Format: date-time */
                            profiledAt: string;
                            rows: number;
                            columns: {
                                /** @description The Iceberg field id */
                                id: number;
                                name: string;
                                nulls: number;
                                nullShare: number;
                                /** @description An estimate */
                                distinct?: number;
                                min?: string;
                                max?: string;
                                mean?: number;
                                /** @description Bin i reaches from edges[i] up to edges[i + 1]; only the last includes its upper edge */
                                histogram?: {
                                    edges: string[];
                                    counts: number[];
                                };
                                commonest?: {
                                    value: string;
                                    count: number;
                                }[];
                            }[];
                        } | null;
                        /** @enum {string} */
                        profileState: "current" | "pending" | "failed";
                        profileProblem?: string;
                    };
                };
            };
        };
    };
    DescriptionsController_change: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description SCHEMA.TABLE */
                name: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    description?: string | null;
                    owner?: string | null;
                    tags?: string[];
                    columns?: {
                        name: string;
                        description: string | null;
                    }[];
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        name: string;
                        description: string | null;
                        owner: string | null;
                        tags: string[];
                        /** @description Null if Lakegate cannot read the table */
                        rows: number | null;
                        /** @description Null for a table that has never had rows */
                        snapshotId: string | null;
                        /** Format: date-time */
                        updatedAt: string;
                        /** @description A struct’s members follow it, as STRUCT.MEMBER */
                        columns: {
                            id: number;
                            name: string;
                            type: string;
                            description: string | null;
                        }[];
                        key: string[];
                        /**
                         * @description The load mode that it remembers, for commits that name none
                         * @enum {string}
                         */
                        mode?: "merge" | "append" | "replace" | "snapshot" | "overwrite-partition" | "overwrite-partition-dynamic" | "scd1" | "scd2";
                        geo: {
                            format: string;
                            crs: string | null;
                            bounds: string | null;
                        } | null;
                        /** @description The latest one, which may be of an earlier snapshot */
                        profile: {
                            /** @description Null for a table that has never had rows */
                            snapshotId: string | null;
                            /** Format: date-time */
                            profiledAt: string;
                            rows: number;
                            columns: {
                                /** @description The Iceberg field id */
                                id: number;
                                name: string;
                                nulls: number;
                                nullShare: number;
                                /** @description An estimate */
                                distinct?: number;
                                min?: string;
                                max?: string;
                                mean?: number;
                                /** @description Bin i reaches from edges[i] up to edges[i + 1]; only the last includes its upper edge */
                                histogram?: {
                                    edges: string[];
                                    counts: number[];
                                };
                                commonest?: {
                                    value: string;
                                    count: number;
                                }[];
                            }[];
                        } | null;
                        /** @enum {string} */
                        profileState: "current" | "pending" | "failed";
                        profileProblem?: string;
                    };
                };
            };
        };
    };
    DescriptionsController_lineage: {
        parameters: {
            query?: {
                limit?: number;
                offset?: number;
            };
            header?: never;
            path: {
                /** @description SCHEMA.TABLE */
                name: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @description Null for a table that has never had rows */
                        snapshotId: string | null;
                        /** @description Another engine has changed rows too */
                        changedElsewhere: boolean;
                        /** @description The tasks that made this table, then those that made the tables which they read, and so on */
                        upstream: {
                            pipeline: string;
                            task: string;
                            /** @description The space’s tables that the task read */
                            tables: string[];
                            /** @description What it read elsewhere */
                            datasets: string[];
                            table: string;
                        }[];
                        total: number;
                        /** @description The latest first */
                        files: {
                            dataset: string;
                            /** @description Its path in the dataset; inside an archive, the archive’s path and then its own */
                            file: string;
                            sheet?: string;
                            /** Format: uuid */
                            ingestionId: string;
                            mode: string;
                            /** @description The pipeline’s task that made the file */
                            derivedBy?: {
                                pipeline: string;
                                task: string;
                                /** Format: uuid */
                                run: string;
                                /** @description The space’s tables that the task read */
                                tables: string[];
                                /** @description What it read elsewhere */
                                datasets: string[];
                            };
                            /** @description Itself, its bundle or its archive */
                            originals: {
                                path: string;
                                size: number;
                            }[];
                        }[];
                    };
                };
            };
        };
    };
    PipelinesController_pipelines: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        pipelines: {
                            id: string;
                            /** @description Null for a built-in job */
                            file: string | null;
                            description: string | null;
                            schedules: string[];
                            timeZone: string;
                            /** Format: date-time */
                            nextRunAt: string | null;
                            trigger: string | null;
                            params: string[];
                            tasks: {
                                id: string;
                                type: string;
                                after: string[];
                            }[];
                            lastRun: {
                                /** Format: uuid */
                                id: string;
                                pipeline: string;
                                /** @enum {string} */
                                state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
                                /** @enum {string} */
                                cause: "request" | "schedule" | "trigger";
                                userName: string | null;
                                cancelledBy: string | null;
                                /**
                                 * Format: date-time
                                 * @description The moment that the run is for
                                 */
                                date: string;
                                /** Format: date-time */
                                createdAt: string;
                                /** Format: date-time */
                                startedAt: string | null;
                                /** Format: date-time */
                                endedAt: string | null;
                            } | null;
                        }[];
                        /** @description Why files are left out. Only trustees of PIPELINES_SPACE are told */
                        problems: {
                            code: string;
                            message: string;
                            file?: string;
                            line?: number;
                            column?: string;
                            value?: string;
                        }[];
                    };
                };
            };
        };
    };
    PipelinesController_start: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                pipeline: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    /**
                     * Format: uuid
                     * @description Any fresh UUID; sending it again changes nothing
                     */
                    id?: string;
                    /** @description By default, now */
                    date?: string;
                    /** @description For every task, in place of its own */
                    retries?: number;
                    params?: {
                        [key: string]: string;
                    };
                };
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        pipeline: string;
                        /** @enum {string} */
                        state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
                        /** @enum {string} */
                        cause: "request" | "schedule" | "trigger";
                        userName: string | null;
                        cancelledBy: string | null;
                        /**
                         * Format: date-time
                         * @description The moment that the run is for
                         */
                        date: string;
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        startedAt: string | null;
                        /** Format: date-time */
                        endedAt: string | null;
                        tasks: {
                            id: string;
                            type: string;
                            after: string[];
                            /**
                             * @description `blocked`: a task before it has failed
                             * @enum {string}
                             */
                            state: "pending" | "queued" | "running" | "succeeded" | "failed" | "skipped" | "blocked" | "cancelled";
                            attempt: number;
                            /** Format: date-time */
                            startedAt: string | null;
                            /** Format: date-time */
                            endedAt: string | null;
                            /** Format: date-time */
                            retryAt: string | null;
                            message: string | null;
                        }[];
                    };
                };
            };
        };
    };
    PipelinesController_runs: {
        parameters: {
            query?: {
                limit?: number;
                pipeline?: string;
                /** @description The last run of the page before */
                before?: string;
            };
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        pipeline: string;
                        /** @enum {string} */
                        state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
                        /** @enum {string} */
                        cause: "request" | "schedule" | "trigger";
                        userName: string | null;
                        cancelledBy: string | null;
                        /**
                         * Format: date-time
                         * @description The moment that the run is for
                         */
                        date: string;
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        startedAt: string | null;
                        /** Format: date-time */
                        endedAt: string | null;
                    }[];
                };
            };
        };
    };
    PipelinesController_run: {
        parameters: {
            query?: {
                /** @description Seconds to wait for its end */
                wait?: number;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        pipeline: string;
                        /** @enum {string} */
                        state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
                        /** @enum {string} */
                        cause: "request" | "schedule" | "trigger";
                        userName: string | null;
                        cancelledBy: string | null;
                        /**
                         * Format: date-time
                         * @description The moment that the run is for
                         */
                        date: string;
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        startedAt: string | null;
                        /** Format: date-time */
                        endedAt: string | null;
                        tasks: {
                            id: string;
                            type: string;
                            after: string[];
                            /**
                             * @description `blocked`: a task before it has failed
                             * @enum {string}
                             */
                            state: "pending" | "queued" | "running" | "succeeded" | "failed" | "skipped" | "blocked" | "cancelled";
                            attempt: number;
                            /** Format: date-time */
                            startedAt: string | null;
                            /** Format: date-time */
                            endedAt: string | null;
                            /** Format: date-time */
                            retryAt: string | null;
                            message: string | null;
                        }[];
                    };
                };
            };
        };
    };
    PipelinesController_cancel: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uuid */
                        id: string;
                        pipeline: string;
                        /** @enum {string} */
                        state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
                        /** @enum {string} */
                        cause: "request" | "schedule" | "trigger";
                        userName: string | null;
                        cancelledBy: string | null;
                        /**
                         * Format: date-time
                         * @description The moment that the run is for
                         */
                        date: string;
                        /** Format: date-time */
                        createdAt: string;
                        /** Format: date-time */
                        startedAt: string | null;
                        /** Format: date-time */
                        endedAt: string | null;
                        tasks: {
                            id: string;
                            type: string;
                            after: string[];
                            /**
                             * @description `blocked`: a task before it has failed
                             * @enum {string}
                             */
                            state: "pending" | "queued" | "running" | "succeeded" | "failed" | "skipped" | "blocked" | "cancelled";
                            attempt: number;
                            /** Format: date-time */
                            startedAt: string | null;
                            /** Format: date-time */
                            endedAt: string | null;
                            /** Format: date-time */
                            retryAt: string | null;
                            message: string | null;
                        }[];
                    };
                };
            };
        };
    };
    PipelinesController_log: {
        parameters: {
            query?: {
                task?: string;
                /** @description The `next` of the page before */
                after?: number;
            };
            header?: never;
            path: {
                id: string;
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        pieces: {
                            task: string;
                            attempt: number;
                            text: string;
                        }[];
                        next: number;
                    };
                };
            };
        };
    };
    ForwardController_query: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    sql: string;
                    /**
                     * @default json
                     * @enum {string}
                     */
                    format?: "json" | "jsonl" | "csv" | "parquet" | "xlsx" | "geojson";
                    /** @default {} */
                    options?: {
                        /**
                         * @description CSV: whether text that a spreadsheet would run gets an apostrophe before it
                         * @default escape
                         * @enum {string}
                         */
                        formulas?: "escape" | "keep";
                        /** @description xlsx: the name of the sheet */
                        sheet?: string;
                        /** @description GeoJSON: the column that holds WKT */
                        geometry?: string;
                        /** @description GeoJSON: the system that the coordinates are in */
                        crs?: string;
                    };
                };
            };
        };
        responses: {
            /** @description The rows, in the format asked for. The header `Lakegate-Notices` has a percent-encoded JSON list of messages, if there are any */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    ForwardController_rows: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                organization: string;
                space: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": {
                    sql: string;
                    /** @default 1000 */
                    limit?: number;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        columns: {
                            name: string;
                            type: string;
                        }[];
                        /** @description Rows were left out: past the limit, 5 million cells or 64 MiB */
                        hasMore: boolean;
                        /** @description Every value as text; a nested one as JSON */
                        rows: (string | null)[][];
                    };
                };
            };
        };
    };
    ConsoleController_signIn: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** @description Null where people sign in by a link */
                        provider: {
                            issuer: string;
                            clientId: string;
                        } | null;
                    };
                };
            };
        };
    };
    ConsoleController_me: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        userName: string;
                        /** @description Those in which the token names a role */
                        spaces: {
                            organization: string;
                            space: string;
                            /** @enum {string} */
                            role: "user" | "supplier" | "trustee";
                        }[];
                    };
                };
            };
        };
    };
}
