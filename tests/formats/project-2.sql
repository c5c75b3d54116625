-- A project.db of format 2, with two runs on drawn shapes and a studio batch, without likenesses. Never edit it.
PRAGMA application_id = 1413566548;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE answers (
    run INTEGER NOT NULL REFERENCES runs,
    measured_on TEXT NOT NULL CHECK (measured_on IN ('validation', 'test')),
    arrays BLOB NOT NULL,  -- safetensors: positions, logits and unfamiliar
    PRIMARY KEY (run, measured_on)
);
INSERT INTO "answers" VALUES(1,'validation',X'C8000000000000007B22706F736974696F6E73223A7B226474797065223A22493634222C227368617065223A5B385D2C22646174615F6F666673657473223A5B302C36345D7D2C226C6F67697473223A7B226474797065223A22463332222C227368617065223A5B382C325D2C22646174615F6F666673657473223A5B36342C3132385D7D2C22756E66616D696C696172223A7B226474797065223A22424F4F4C222C227368617065223A5B385D2C22646174615F6F666673657473223A5B3132382C3133365D7D7D202020202020200400000000000000050000000000000006000000000000000700000000000000080000000000000009000000000000000A000000000000000B000000000000008A99CF3E000000008A99CF3E00000000000000008A99CF3E000000008A99CF3E8A99CF3E00000000000000008A99CF3E000000008A99CF3E000000008A99CF3E0000000000000000');
INSERT INTO "answers" VALUES(1,'test',X'C0000000000000007B22706F736974696F6E73223A7B226474797065223A22493634222C227368617065223A5B345D2C22646174615F6F666673657473223A5B302C33325D7D2C226C6F67697473223A7B226474797065223A22463332222C227368617065223A5B342C325D2C22646174615F6F666673657473223A5B33322C36345D7D2C22756E66616D696C696172223A7B226474797065223A22424F4F4C222C227368617065223A5B345D2C22646174615F6F666673657473223A5B36342C36385D7D7D202000000000000000000100000000000000020000000000000003000000000000008A99CF3E000000008A99CF3E00000000000000008A99CF3E8A99CF3E0000000000000000');
INSERT INTO "answers" VALUES(2,'validation',X'C8000000000000007B22706F736974696F6E73223A7B226474797065223A22493634222C227368617065223A5B385D2C22646174615F6F666673657473223A5B302C36345D7D2C226C6F67697473223A7B226474797065223A22463332222C227368617065223A5B382C325D2C22646174615F6F666673657473223A5B36342C3132385D7D2C22756E66616D696C696172223A7B226474797065223A22424F4F4C222C227368617065223A5B385D2C22646174615F6F666673657473223A5B3132382C3133365D7D7D202020202020200400000000000000050000000000000006000000000000000700000000000000080000000000000009000000000000000A000000000000000B00000000000000E3FACF3EE2FACFBE8A08C03D9E08C0BD993EE3BDC53EE33DD0B1D23DAFB1D2BD767B053F757B05BFE0D387BEE6D3873E06A1AABE01A1AA3ED081A7BEDB81A73E0000000000000000');
INSERT INTO "answers" VALUES(2,'test',X'C0000000000000007B22706F736974696F6E73223A7B226474797065223A22493634222C227368617065223A5B345D2C22646174615F6F666673657473223A5B302C33325D7D2C226C6F67697473223A7B226474797065223A22463332222C227368617065223A5B342C325D2C22646174615F6F666673657473223A5B33322C36345D7D2C22756E66616D696C696172223A7B226474797065223A22424F4F4C222C227368617065223A5B345D2C22646174615F6F666673657473223A5B36342C36385D7D7D202000000000000000000100000000000000020000000000000003000000000000006EC31E3F6DC31EBF989DFC3E989DFCBE78281CBF79281C3F960A323E910A32BE00000000');
CREATE TABLE arrivals (
    batch INTEGER NOT NULL REFERENCES batches,
    content TEXT NOT NULL,
    locator TEXT NOT NULL,  -- Where it was at first. It is found again by its content
    side TEXT NOT NULL CHECK (side IN ('train', 'test')),
    answer TEXT,  -- JSON: what the model said, if nobody had decided by then. Never trained on
    PRIMARY KEY (batch, content)
) WITHOUT ROWID;
INSERT INTO "arrivals" VALUES(1,'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','a.png','train','[["circle"],0.7,"unsure"]');
INSERT INTO "arrivals" VALUES(1,'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb','b.png','test',NULL);
CREATE TABLE batches (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL  -- JSON: its folder, the files that were skipped, and the run that sorted it
);
INSERT INTO "batches" VALUES(1,'{"number":1,"root":"/data/batch","added_at":"2027-01-02T00:00:00Z","skipped":[],"sorted_by":1}');
CREATE TABLE classes (position INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO "classes" VALUES(1,'star');
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    side TEXT CHECK (side IN ('train', 'test')),
    header TEXT NOT NULL  -- JSON: size, format, camera and time
) WITHOUT ROWID;
INSERT INTO "contents" VALUES('32c52f7c4e2a43aae5a5dd0d04bf571e9f89c1bd56afd0e5fa87771d0cdaf355','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('3ae5ab8311e88db9f06a0546e7394ff8423bf1259c044f7bd2a13f6d8c075df4','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('4c0a210d0ed16db031d441cb99488e8d8fd28a12a5affac23ac748027f37e764','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('528daaabd1809757893fac3a5965dab52f1577c38b3614dab6945b4fa4030d70','test','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('684441fb03a1093dec505d634c46e45f4423dc28a643b5c6fe7784edaa625a83','test','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('6da295764df7a8040bb76f3452396ac125fdc00ad03ceadcdc8ae8d4f8b14cf7','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('7b5a7f215d0e9834c6938dfeb749fe1231e664ee0efb71170184a95f4b800af3','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('9970ef3a228758b2bf4283dd8321332d0f16fd6745179edd674bd8ec46147fa1','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('9b768343fc49f4b4b64fb8cb3a5b65a597e585a6936ff3828b181214dbe9797c','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('b24c4dc75360b138f0f3225eb907a2fbd27e220d719c5c11bc691fe610348a15','train','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('e9621ec1ef46d845f37a065c9ee114e8f70e090607d4cccf84a5017b37f230a2','test','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
INSERT INTO "contents" VALUES('eaaaca032bbed5f286f7e1cf4740681b945787926ff6b13dd49e2a7c7e9ca66f','test','{"width_px":112,"height_px":96,"format":"PNG","camera":null,"author":null,"taken_at":null}');
CREATE TABLE corrections (
    content TEXT NOT NULL,
    given_labels TEXT NOT NULL,  -- JSON list, as the source gives them
    only_at TEXT NOT NULL,  -- A locator if identical files are treated differently, else ''
    exclude INTEGER NOT NULL,
    labels TEXT NOT NULL,  -- JSON list
    made_at TEXT NOT NULL,
    PRIMARY KEY (content, given_labels, only_at)
);
CREATE TABLE labels (
    content TEXT PRIMARY KEY,
    labels TEXT,  -- JSON list. NULL if the person passed, or excluded it
    exclude INTEGER NOT NULL,
    asked TEXT NOT NULL,  -- How it came up
    made_at TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "labels" VALUES('bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb','["square"]',0,'random','2027-01-02T00:00:00+00:00');
CREATE TABLE likenesses (
    content TEXT PRIMARY KEY REFERENCES contents,
    sketch BLOB NOT NULL,  -- 64 x 64 grey bytes
    swatch BLOB NOT NULL,  -- 16 x 16 RGB bytes
    sharpness REAL NOT NULL
);
CREATE TABLE openings (
    run INTEGER PRIMARY KEY REFERENCES runs,
    look INTEGER NOT NULL,  -- From 1
    record TEXT  -- JSON: when, and the score. NULL if only `evaluate` has scored sealed photos
);
INSERT INTO "openings" VALUES(1,1,'{"run":1,"opened_at":"2027-01-02T14:20:52Z","look":1,"score":{"balanced_accuracy":0.75,"interval":[0.15395931549115957,0.9967378351535384],"accuracy":0.75,"accuracy_interval":[0.15395931549115957,0.9967378351535384],"baseline_accuracy":0.5,"baseline_balanced_accuracy":0.5,"top_k_accuracy":{"1":0.75},"log_loss":0.6121914574845172,"calibration_error":0.14999926090240479,"photos":4,"groups":4,"measured_on":"test","classes":[{"label":"circle","photos":2,"groups":2,"recall":1.0,"recall_interval":[0.15811388300841897,1.0],"precision":0.6666666666666666,"precision_interval":[0.05776212609498973,0.9967718206340613]},{"label":"square","photos":2,"groups":2,"recall":0.5,"recall_interval":[0.0022403958935520835,0.9977596041064479],"precision":1.0,"precision_interval":[0.025,1.0]}],"confusion":[{"label":"circle","predicted":"circle","photos":2},{"label":"square","predicted":"circle","photos":1},{"label":"square","predicted":"square","photos":1}],"reliability":[{"probability":0.6000007390975952,"accuracy":0.75,"photos":4}],"acceptance":{"accept_at":0.9,"accepted":0.0,"unsure":1.0,"unfamiliar":0.0,"accepted_right":null},"slices":[],"absent":[]},"catches":[],"search":null}');
CREATE TABLE pictures (
    run INTEGER PRIMARY KEY,
    record TEXT NOT NULL  -- JSON: each one's place, side, group and boxes, and what was found in it when held out
);
CREATE TABLE renames (
    number INTEGER PRIMARY KEY,
    old TEXT NOT NULL,
    new TEXT NOT NULL,
    after_run INTEGER NOT NULL
);
INSERT INTO "renames" VALUES(1,'circle','disc',2);
CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    record TEXT NOT NULL,  -- JSON: settings, scores and findings
    root TEXT NOT NULL,  -- Where the locators started from at the time
    source_options TEXT NOT NULL,  -- JSON
    fingerprint TEXT NOT NULL,  -- Of the samples, with their labels and sides
    model_sha256 TEXT NOT NULL,  -- The chosen run is the one whose file is model.onnx
    head BLOB NOT NULL  -- safetensors
, chosen INTEGER NOT NULL DEFAULT 0);
INSERT INTO "runs" VALUES(1,'classes','{"number":1,"created_at":"2027-01-02T14:20:51Z","seconds":3.46,"source":"photos","task":"classes","classes":["circle","square"],"settings":{"effort":"standard","fit":"stretch","size":2,"region":null,"white_level":null,"test_fraction":0.2,"group_by":[],"report_by":[],"accept_at":0.9,"catch":{},"seed":0,"model":"pixel-knn","set":{"k":1}},"recipe":{"views":[{"network":"pixels","framing":{"side_px":2,"fit":"stretch","region":[0.0,0.0,1.0,1.0]}}],"white_level":null},"validation":{"balanced_accuracy":0.625,"interval":[0.15385567737877032,0.9591361777219194],"accuracy":0.625,"accuracy_interval":[0.15385567737877032,0.9591361777219194],"baseline_accuracy":0.5,"baseline_balanced_accuracy":0.5,"top_k_accuracy":{"1":0.625},"log_loss":0.6628749902580637,"calibration_error":0.024999260902404785,"photos":8,"groups":8,"measured_on":"validation","classes":[{"label":"circle","photos":4,"groups":4,"recall":0.5,"recall_interval":[0.016697542913051762,0.9833024570869482],"precision":0.6666666666666666,"precision_interval":[0.018961805150889847,0.9996438367441274]},{"label":"square","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.6,"precision_interval":[0.06176222789886576,0.9850703516585539]}],"confusion":[{"label":"circle","predicted":"circle","photos":2},{"label":"circle","predicted":"square","photos":2},{"label":"square","predicted":"circle","photos":1},{"label":"square","predicted":"square","photos":3}],"reliability":[{"probability":0.6000007390975952,"accuracy":0.625,"photos":8}],"acceptance":{"accept_at":0.9,"accepted":0.0,"unsure":1.0,"unfamiliar":0.0,"accepted_right":null},"slices":[],"absent":[]},"validation_similar":{"balanced_accuracy":0.625,"interval":[0.15385567737877032,0.9591361777219194],"accuracy":0.625,"accuracy_interval":[0.15385567737877032,0.9591361777219194],"baseline_accuracy":0.5,"baseline_balanced_accuracy":0.5,"top_k_accuracy":{"1":0.625},"log_loss":0.6628749902580637,"calibration_error":0.024999260902404785,"photos":8,"groups":8,"measured_on":"validation_similar","classes":[{"label":"circle","photos":4,"groups":4,"recall":0.5,"recall_interval":[0.016697542913051762,0.9833024570869482],"precision":0.6666666666666666,"precision_interval":[0.018961805150889847,0.9996438367441274]},{"label":"square","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.6,"precision_interval":[0.06176222789886576,0.9850703516585539]}],"confusion":[{"label":"circle","predicted":"circle","photos":2},{"label":"circle","predicted":"square","photos":2},{"label":"square","predicted":"circle","photos":1},{"label":"square","predicted":"square","photos":3}],"reliability":[{"probability":0.6000007390975952,"accuracy":0.625,"photos":8}],"acceptance":{"accept_at":0.9,"accepted":0.0,"unsure":1.0,"unfamiliar":0.0,"accepted_right":null},"slices":[],"absent":[]},"inherited_from":null,"counts":{"found":12,"training":8,"test":4,"left_out":0,"excluded":0,"skipped":0},"class_counts":[{"label":"circle","training":4,"groups":4,"test":2},{"label":"square","training":4,"groups":4,"test":2}],"group_rules":[],"temperature":2.7129126885154755,"catches":[],"learning_curve":[],"findings":[{"kind":"small_class","paths":["photos/train/circle/0.png","photos/train/circle/1.png","photos/train/circle/2.png","photos/train/circle/3.png"],"labels":["circle","circle","circle","circle"],"reason":"''circle'' has 4 different photos to learn from. Add at least 6 more.","strength":0.6,"suggested_label":null},{"kind":"small_class","paths":["photos/train/square/0.png","photos/train/square/1.png","photos/train/square/2.png","photos/train/square/3.png"],"labels":["square","square","square","square"],"reason":"''square'' has 4 different photos to learn from. Add at least 6 more.","strength":0.6,"suggested_label":null}],"skipped":[],"notes":[],"weights":[],"versions":{"python":"3.11.7","tellapart":"0.1.0","numpy":"2.4.6","scipy":"1.17.1","pillow":"13.0.0","onnxruntime":"1.32.0"},"relabelled":0,"earlier_looks":0,"decisions":"decisions.csv","test":null,"fingerprint":"d606c969a6c273b3aa1ca43ac5c42bea4865f30fc1532c8292efe613b3d64b22","model_settings":{"k":1,"metric":"l1"},"held_out_by":"folds","trials":[{"settings":{"k":1,"metric":"l1"},"score":0.625},{"settings":{"k":1,"metric":"l2"},"score":0.625}],"training":null,"windows":null,"search":null,"surveyed_with":{"views":[{"network":"dinov2-small","framing":{"side_px":70,"fit":"stretch","region":[0.0,0.0,1.0,1.0]}}],"white_level":null}}','/data/photos','{"root":null,"label_column":null,"path_columns":[],"tag_columns":[],"classes":[],"boxes":null}','d606c969a6c273b3aa1ca43ac5c42bea4865f30fc1532c8292efe613b3d64b22','13651685760efb857b5d2d24eae17e029b812e62ee22e4680084c12531d0f5a4',X'A8010000000000007B226B223A7B226474797065223A22493634222C227368617065223A5B315D2C22646174615F6F666673657473223A5B302C385D7D2C226F6666736574223A7B226474797065223A22463634222C227368617065223A5B325D2C22646174615F6F666673657473223A5B382C32345D7D2C227363616C65223A7B226474797065223A22463634222C227368617065223A5B325D2C22646174615F6F666673657473223A5B32342C34305D7D2C227468726573686F6C6473223A7B226474797065223A22463634222C227368617065223A5B315D2C22646174615F6F666673657473223A5B34302C34385D7D2C226C65616E73223A7B226474797065223A22463332222C227368617065223A5B325D2C22646174615F6F666673657473223A5B34382C35365D7D2C226578616D706C6573223A7B226474797065223A225538222C227368617065223A5B382C31325D2C22646174615F6F666673657473223A5B35362C3135325D7D2C227472757468223A7B226474797065223A22424F4F4C222C227368617065223A5B382C325D2C22646174615F6F666673657473223A5B3135322C3136385D7D7D010000000000000000000000000000000000000000000000E47AB4F74397D73FE47AB4F74397D73FCDCCCCCCCCCCEC3F0000000000000000A4B38F6F716B747965605D5690837A7D626F706A675C59635A86805F83766D8DA95F888B716474505253AA94B36A6D767683874E655B7C97905566604C5C615B786263766A86C2A15B645B63886E58504758635A5D605D8C86625E685780826A01000100010001000001000100010001',3);
INSERT INTO "runs" VALUES(2,'classes','{"number":2,"created_at":"2027-01-02T14:20:52Z","seconds":0.19,"source":"photos","task":"classes","classes":["circle","square"],"settings":{"effort":"standard","fit":"stretch","size":2,"region":null,"white_level":null,"test_fraction":0.2,"group_by":[],"report_by":[],"accept_at":0.9,"catch":{},"seed":0,"model":"pixel-linear","set":{}},"recipe":{"views":[{"network":"pixels","framing":{"side_px":2,"fit":"stretch","region":[0.0,0.0,1.0,1.0]}}],"white_level":null},"validation":{"balanced_accuracy":0.75,"interval":[0.2364537509368965,0.9890296488171804],"accuracy":0.75,"accuracy_interval":[0.2364537509368965,0.9890296488171804],"baseline_accuracy":0.5,"baseline_balanced_accuracy":0.5,"top_k_accuracy":{"1":0.75},"log_loss":0.6271533656128427,"calibration_error":0.30564840137958527,"photos":8,"groups":8,"measured_on":"validation","classes":[{"label":"circle","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.75,"precision_interval":[0.07677974471368328,0.9995689344317056]},{"label":"square","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.75,"precision_interval":[0.07677974471368328,0.9995689344317056]}],"confusion":[{"label":"circle","predicted":"circle","photos":3},{"label":"circle","predicted":"square","photos":1},{"label":"square","predicted":"circle","photos":1},{"label":"square","predicted":"square","photos":3}],"reliability":[{"probability":0.5510859489440918,"accuracy":0.6666666666666666,"photos":3},{"probability":0.6602376699447632,"accuracy":1.0,"photos":4},{"probability":0.7393957376480103,"accuracy":0.0,"photos":1}],"acceptance":{"accept_at":0.9,"accepted":0.0,"unsure":1.0,"unfamiliar":0.0,"accepted_right":null},"slices":[],"absent":[]},"validation_similar":{"balanced_accuracy":0.75,"interval":[0.2364537509368965,0.9890296488171804],"accuracy":0.75,"accuracy_interval":[0.2364537509368965,0.9890296488171804],"baseline_accuracy":0.5,"baseline_balanced_accuracy":0.5,"top_k_accuracy":{"1":0.75},"log_loss":0.6271533656128427,"calibration_error":0.30564840137958527,"photos":8,"groups":8,"measured_on":"validation_similar","classes":[{"label":"circle","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.75,"precision_interval":[0.07677974471368328,0.9995689344317056]},{"label":"square","photos":4,"groups":4,"recall":0.75,"recall_interval":[0.07677974471368328,0.9995689344317056],"precision":0.75,"precision_interval":[0.07677974471368328,0.9995689344317056]}],"confusion":[{"label":"circle","predicted":"circle","photos":3},{"label":"circle","predicted":"square","photos":1},{"label":"square","predicted":"circle","photos":1},{"label":"square","predicted":"square","photos":3}],"reliability":[{"probability":0.5510859489440918,"accuracy":0.6666666666666666,"photos":3},{"probability":0.6602376699447632,"accuracy":1.0,"photos":4},{"probability":0.7393957376480103,"accuracy":0.0,"photos":1}],"acceptance":{"accept_at":0.9,"accepted":0.0,"unsure":1.0,"unfamiliar":0.0,"accepted_right":null},"slices":[],"absent":[]},"inherited_from":null,"counts":{"found":12,"training":8,"test":4,"left_out":0,"excluded":0,"skipped":0},"class_counts":[{"label":"circle","training":4,"groups":4,"test":2},{"label":"square","training":4,"groups":4,"test":2}],"group_rules":[],"temperature":0.24055056861173071,"catches":[],"learning_curve":[],"findings":[{"kind":"small_class","paths":["photos/train/circle/0.png","photos/train/circle/1.png","photos/train/circle/2.png","photos/train/circle/3.png"],"labels":["circle","circle","circle","circle"],"reason":"''circle'' has 4 different photos to learn from. Add at least 6 more.","strength":0.6,"suggested_label":null},{"kind":"small_class","paths":["photos/train/square/0.png","photos/train/square/1.png","photos/train/square/2.png","photos/train/square/3.png"],"labels":["square","square","square","square"],"reason":"''square'' has 4 different photos to learn from. Add at least 6 more.","strength":0.6,"suggested_label":null}],"skipped":[],"notes":[],"weights":[],"versions":{"python":"3.11.7","tellapart":"0.1.0","numpy":"2.4.6","scipy":"1.17.1","pillow":"13.0.0","onnxruntime":"1.32.0"},"relabelled":0,"earlier_looks":1,"decisions":"decisions.csv","test":null,"fingerprint":"d606c969a6c273b3aa1ca43ac5c42bea4865f30fc1532c8292efe613b3d64b22","model_settings":{"penalty":10.0},"held_out_by":"folds","trials":[{"settings":{"penalty":10.0},"score":0.75},{"settings":{"penalty":3.0},"score":0.75},{"settings":{"penalty":1.0},"score":0.75},{"settings":{"penalty":0.1},"score":0.625},{"settings":{"penalty":0.01},"score":0.625}],"training":null,"windows":null,"search":null,"surveyed_with":{"views":[{"network":"dinov2-small","framing":{"side_px":70,"fit":"stretch","region":[0.0,0.0,1.0,1.0]}}],"white_level":null}}','/data/photos','{"root":null,"label_column":null,"path_columns":[],"tag_columns":[],"classes":[],"boxes":false}','d606c969a6c273b3aa1ca43ac5c42bea4865f30fc1532c8292efe613b3d64b22','2a766ee57adb4e7ba04c04834fde70fc3ce9db9310e16c56cea87eed0bfea3f2',X'38010000000000007B227468726573686F6C6473223A7B226474797065223A22463634222C227368617065223A5B315D2C22646174615F6F666673657473223A5B302C385D7D2C2262696173223A7B226474797065223A22463332222C227368617065223A5B325D2C22646174615F6F666673657473223A5B382C31365D7D2C2263656E747265223A7B226474797065223A22463332222C227368617065223A5B31325D2C22646174615F6F666673657473223A5B31362C36345D7D2C226C65616E73223A7B226474797065223A22463332222C227368617065223A5B325D2C22646174615F6F666673657473223A5B36342C37325D7D2C2277656967687473223A7B226474797065223A22463332222C227368617065223A5B31322C325D2C22646174615F6F666673657473223A5B37322C3136385D7D7D20202020202020CDCCCCCCCCCCEC3FCD38FBB9F83CFB390040DE4200C0F0420040E74200C0CC4200C0E4420000CC420000E4420040F2420000F0420000CE420000EE4200C0DF420000000000000000500E5E3B4F0E5EBBBE3A513BBF3A51BB1416183B141618BB04C8683901C868B9EA67D9BAE867D93AA6A42F3AA9A42FBAEDC8283BECC828BB72BEC23A72BEC2BA72BC703B72BC70BBF51590BAF515903ADD4C1DBBDC4C1D3B9758FCB87858FC38',2);
CREATE TABLE samples (
    run INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    locator TEXT NOT NULL,
    array_row INTEGER,
    path TEXT NOT NULL,  -- As the user saw it
    labels TEXT NOT NULL,  -- JSON list, after corrections
    columns TEXT NOT NULL,  -- JSON: its row in a label table
    given_group TEXT,  -- From the table's own column
    side TEXT NOT NULL CHECK (side IN ('train', 'test', 'left_out')),
    known_group INTEGER,  -- These three are numbered within a side
    held_group INTEGER,
    fold INTEGER, crop TEXT, scores INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;
INSERT INTO "samples" VALUES(1,0,'684441fb03a1093dec505d634c46e45f4423dc28a643b5c6fe7784edaa625a83','test/circle/0.png',NULL,'photos/test/circle/0.png','["circle"]','{}',NULL,'test',0,0,NULL,NULL,1);
INSERT INTO "samples" VALUES(1,1,'528daaabd1809757893fac3a5965dab52f1577c38b3614dab6945b4fa4030d70','test/circle/1.png',NULL,'photos/test/circle/1.png','["circle"]','{}',NULL,'test',1,1,NULL,NULL,1);
INSERT INTO "samples" VALUES(1,2,'e9621ec1ef46d845f37a065c9ee114e8f70e090607d4cccf84a5017b37f230a2','test/square/0.png',NULL,'photos/test/square/0.png','["square"]','{}',NULL,'test',2,2,NULL,NULL,1);
INSERT INTO "samples" VALUES(1,3,'eaaaca032bbed5f286f7e1cf4740681b945787926ff6b13dd49e2a7c7e9ca66f','test/square/1.png',NULL,'photos/test/square/1.png','["square"]','{}',NULL,'test',3,3,NULL,NULL,1);
INSERT INTO "samples" VALUES(1,4,'32c52f7c4e2a43aae5a5dd0d04bf571e9f89c1bd56afd0e5fa87771d0cdaf355','train/circle/0.png',NULL,'photos/train/circle/0.png','["circle"]','{}',NULL,'train',0,0,1,NULL,1);
INSERT INTO "samples" VALUES(1,5,'9b768343fc49f4b4b64fb8cb3a5b65a597e585a6936ff3828b181214dbe9797c','train/circle/1.png',NULL,'photos/train/circle/1.png','["circle"]','{}',NULL,'train',1,1,3,NULL,1);
INSERT INTO "samples" VALUES(1,6,'6da295764df7a8040bb76f3452396ac125fdc00ad03ceadcdc8ae8d4f8b14cf7','train/circle/2.png',NULL,'photos/train/circle/2.png','["circle"]','{}',NULL,'train',2,2,0,NULL,1);
INSERT INTO "samples" VALUES(1,7,'7b5a7f215d0e9834c6938dfeb749fe1231e664ee0efb71170184a95f4b800af3','train/circle/3.png',NULL,'photos/train/circle/3.png','["circle"]','{}',NULL,'train',3,3,2,NULL,1);
INSERT INTO "samples" VALUES(1,8,'b24c4dc75360b138f0f3225eb907a2fbd27e220d719c5c11bc691fe610348a15','train/square/0.png',NULL,'photos/train/square/0.png','["square"]','{}',NULL,'train',4,4,1,NULL,1);
INSERT INTO "samples" VALUES(1,9,'4c0a210d0ed16db031d441cb99488e8d8fd28a12a5affac23ac748027f37e764','train/square/1.png',NULL,'photos/train/square/1.png','["square"]','{}',NULL,'train',5,5,4,NULL,1);
INSERT INTO "samples" VALUES(1,10,'9970ef3a228758b2bf4283dd8321332d0f16fd6745179edd674bd8ec46147fa1','train/square/2.png',NULL,'photos/train/square/2.png','["square"]','{}',NULL,'train',6,6,3,NULL,1);
INSERT INTO "samples" VALUES(1,11,'3ae5ab8311e88db9f06a0546e7394ff8423bf1259c044f7bd2a13f6d8c075df4','train/square/3.png',NULL,'photos/train/square/3.png','["square"]','{}',NULL,'train',7,7,0,NULL,1);
INSERT INTO "samples" VALUES(2,0,'684441fb03a1093dec505d634c46e45f4423dc28a643b5c6fe7784edaa625a83','test/circle/0.png',NULL,'photos/test/circle/0.png','["circle"]','{}',NULL,'test',0,0,NULL,NULL,1);
INSERT INTO "samples" VALUES(2,1,'528daaabd1809757893fac3a5965dab52f1577c38b3614dab6945b4fa4030d70','test/circle/1.png',NULL,'photos/test/circle/1.png','["circle"]','{}',NULL,'test',1,1,NULL,NULL,1);
INSERT INTO "samples" VALUES(2,2,'e9621ec1ef46d845f37a065c9ee114e8f70e090607d4cccf84a5017b37f230a2','test/square/0.png',NULL,'photos/test/square/0.png','["square"]','{}',NULL,'test',2,2,NULL,NULL,1);
INSERT INTO "samples" VALUES(2,3,'eaaaca032bbed5f286f7e1cf4740681b945787926ff6b13dd49e2a7c7e9ca66f','test/square/1.png',NULL,'photos/test/square/1.png','["square"]','{}',NULL,'test',3,3,NULL,NULL,1);
INSERT INTO "samples" VALUES(2,4,'32c52f7c4e2a43aae5a5dd0d04bf571e9f89c1bd56afd0e5fa87771d0cdaf355','train/circle/0.png',NULL,'photos/train/circle/0.png','["circle"]','{}',NULL,'train',0,0,1,NULL,1);
INSERT INTO "samples" VALUES(2,5,'9b768343fc49f4b4b64fb8cb3a5b65a597e585a6936ff3828b181214dbe9797c','train/circle/1.png',NULL,'photos/train/circle/1.png','["circle"]','{}',NULL,'train',1,1,3,NULL,1);
INSERT INTO "samples" VALUES(2,6,'6da295764df7a8040bb76f3452396ac125fdc00ad03ceadcdc8ae8d4f8b14cf7','train/circle/2.png',NULL,'photos/train/circle/2.png','["circle"]','{}',NULL,'train',2,2,0,NULL,1);
INSERT INTO "samples" VALUES(2,7,'7b5a7f215d0e9834c6938dfeb749fe1231e664ee0efb71170184a95f4b800af3','train/circle/3.png',NULL,'photos/train/circle/3.png','["circle"]','{}',NULL,'train',3,3,2,NULL,1);
INSERT INTO "samples" VALUES(2,8,'b24c4dc75360b138f0f3225eb907a2fbd27e220d719c5c11bc691fe610348a15','train/square/0.png',NULL,'photos/train/square/0.png','["square"]','{}',NULL,'train',4,4,1,NULL,1);
INSERT INTO "samples" VALUES(2,9,'4c0a210d0ed16db031d441cb99488e8d8fd28a12a5affac23ac748027f37e764','train/square/1.png',NULL,'photos/train/square/1.png','["square"]','{}',NULL,'train',5,5,4,NULL,1);
INSERT INTO "samples" VALUES(2,10,'9970ef3a228758b2bf4283dd8321332d0f16fd6745179edd674bd8ec46147fa1','train/square/2.png',NULL,'photos/train/square/2.png','["square"]','{}',NULL,'train',6,6,3,NULL,1);
INSERT INTO "samples" VALUES(2,11,'3ae5ab8311e88db9f06a0546e7394ff8423bf1259c044f7bd2a13f6d8c075df4','train/square/3.png',NULL,'photos/train/square/3.png','["square"]','{}',NULL,'train',7,7,0,NULL,1);
CREATE TABLE setup (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    record TEXT NOT NULL  -- JSON
);
INSERT INTO "setup" VALUES(1,'{"source":"/data/photos","options":{"root":null,"label_column":null,"path_columns":[],"tag_columns":[],"classes":[],"boxes":false},"settings":{"effort":"standard","fit":"stretch","size":null,"region":null,"white_level":null,"test_fraction":0.2,"group_by":[],"report_by":[],"accept_at":0.9,"catch":{},"seed":0,"model":"dinov2","set":{}},"task":"classes"}');
CREATE TABLE steps (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    description TEXT NOT NULL,
    changes TEXT NOT NULL  -- JSON: each row before and after
);
DELETE FROM "sqlite_sequence";
COMMIT;
