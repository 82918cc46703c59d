// The tables and texts on which the presets meet CatBoost and a linear SVM. docs/accuracy.md says where each comes from.

export interface PublicSet {
  readonly name: string;
  readonly target: string;
  readonly task: 'classify' | 'regress';
  /** Columns of numbers that stand for categories. Every tool is told of them. */
  readonly codes?: readonly string[];
  /** steepest finds these by itself. */
  readonly dates?: readonly string[];
}

export const PUBLIC_TABLES: readonly PublicSet[] = [
  { name: 'credit-g', target: 'class', task: 'classify' },
  { name: 'blood-transfusion', target: 'Class', task: 'classify' },
  { name: 'hr-attrition', target: 'Attrition', task: 'classify' },
  { name: 'churn', target: 'churn', task: 'classify' },
  { name: 'phoneme', target: 'class', task: 'classify' },
  { name: 'telco-churn', target: 'Churn', task: 'classify' },
  { name: 'heloc', target: 'RiskPerformance', task: 'classify' },
  { name: 'magic-telescope', target: 'Class', task: 'classify' },
  {
    name: 'amazon-access',
    target: 'ACTION',
    task: 'classify',
    codes: [
      'RESOURCE',
      'MGR_ID',
      'ROLE_ROLLUP_1',
      'ROLE_ROLLUP_2',
      'ROLE_DEPTNAME',
      'ROLE_TITLE',
      'ROLE_FAMILY_DESC',
      'ROLE_FAMILY',
      'ROLE_CODE',
    ],
  },
  { name: 'bank-marketing', target: 'deposit', task: 'classify' },
  { name: 'electricity', target: 'class', task: 'classify' },
  { name: 'vehicle', target: 'Class', task: 'classify' },
  { name: 'anneal', target: 'class', task: 'classify' },
  { name: 'midwest-survey', target: 'Census_Region', task: 'classify' },
  {
    name: 'students-dropout',
    target: 'Target',
    task: 'classify',
    codes: [
      'Marital status',
      'Application mode',
      'Course',
      'Previous qualification',
      'Nacionality',
      "Mother's qualification",
      "Father's qualification",
      "Mother's occupation",
      "Father's occupation",
    ],
  },
  { name: 'concrete', target: 'strength', task: 'regress' },
  { name: 'insurance', target: 'charges', task: 'regress' },
  { name: 'ames', target: 'SalePrice', task: 'regress', codes: ['MSSubClass'] },
  { name: 'abalone', target: 'Class_Rings', task: 'regress' },
  { name: 'used-cars', target: 'selling_price', task: 'regress' },
  { name: 'kin8nm', target: 'y', task: 'regress' },
  { name: 'pol', target: 'foo', task: 'regress' },
  { name: 'videogame-sales', target: 'Global_Sales', task: 'regress' },
  {
    name: 'bike-sharing',
    target: 'cnt',
    task: 'regress',
    codes: ['season', 'weathersit'],
    dates: ['dteday'],
  },
  { name: 'kc-house', target: 'price', task: 'regress', codes: ['zipcode'], dates: ['date'] },
  { name: 'diamonds', target: 'price', task: 'regress' },
];

export const PUBLIC_TEXTS: readonly PublicSet[] = [
  { name: 'trec', target: 'label', task: 'classify' },
  { name: 'clinc150', target: 'label', task: 'classify' },
  { name: 'waimai-zh', target: 'label', task: 'classify' },
  { name: 'banking77', target: 'category', task: 'classify' },
];
